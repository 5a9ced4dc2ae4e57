#pragma once

// Large results: refused when they cannot fit, and laid on huge pages when they can.

#include <cstddef>
#include <memory>
#include <string_view>

#include "linreg/core/errors.hpp"
#include "linreg/core/input.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif
#if defined(__unix__) || defined(__APPLE__)
#include <unistd.h>
#endif

namespace linreg::detail {

/// The machine's memory; where it cannot be asked, a terabyte.
inline double memory_bytes() {
#ifdef _SC_PHYS_PAGES
  static const double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return bytes;
#else
  return 1e12;
#endif
}

inline void check_memory(std::string_view who, Index rows, Index columns, std::size_t bytes_each) {
  const double bytes = static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(bytes_each);
  if (bytes <= memory_bytes()) return;
  fail<LimitError>(who, "a ", rows, " x ", columns, " matrix needs ", std::ceil(bytes / 1e9),
                   " GB, which is more than this machine has; use fewer rows or columns");
}

/// For memory that is not yet written. First touching small pages would take several times as long as filling them.
template <class T>
void ask_for_huge_pages([[maybe_unused]] T* values, [[maybe_unused]] Index count) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 2 << 20;
  void* start = values;
  std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
  if (std::align(huge_page, 2 * huge_page, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }
#endif
}

/// An unwritten matrix.
template <class Scalar>
Matrix<Scalar> allocate_matrix(std::string_view who, Index rows, Index columns) {
  check_memory(who, rows, columns, sizeof(Scalar));
  Matrix<Scalar> matrix(rows, columns);
  ask_for_huge_pages(matrix.data(), matrix.size());
  return matrix;
}

}  // namespace linreg::detail
