#pragma once

#include <cstddef>

namespace linreg::test {

/// The bytes requested from operator new so far, by all threads.
std::size_t bytes_allocated();

}  // namespace linreg::test
