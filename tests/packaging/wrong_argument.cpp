// Must not compile, and the error must say what is wanted.

#include <linreg/estimators/linear_regression.hpp>
#include <string>

int main() { return linreg::LinearRegression{}.fit(std::string("X"), Eigen::VectorXd(1)).features() > 0 ? 0 : 1; }
