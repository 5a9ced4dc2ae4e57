// A second translation unit, so that a definition that is not inline fails to link.

#include <linreg/io/csv.hpp>
#include <linreg/linreg.hpp>
