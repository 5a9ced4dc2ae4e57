#pragma once

// Working arrays. Small ones live inside their owner, because a small fit takes less time than a few dozen
// calls to the allocator.

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "linreg/core/compiler.hpp"

namespace linreg::detail {

/// Columns that the working arrays of a fit hold without allocating.
inline constexpr Index inline_columns = 12;

/// An array that never grows. Its elements start undefined unless a value is given.
template <class T, Index Inline = inline_columns>
  requires std::is_trivially_copyable_v<T>
class Buffer {
 public:
  // NOLINTBEGIN(*-member-init, *-use-equals-default, *-c-arrays): `local_` is deliberately left unwritten.
  Buffer() {}
  explicit Buffer(Index size) : size_(size) {
    if (size > Inline) {
      heap_.reset(new T[static_cast<std::size_t>(size)]);
      data_ = heap_.get();
    }
  }
  Buffer(Index size, const T& value) : Buffer(size) { std::fill_n(data_, size, value); }
  Buffer(const Buffer& other) : Buffer(other.size_) { std::copy_n(other.data_, size_, data_); }
  Buffer(Buffer&& other) noexcept { take(other); }
  // NOLINTEND(*-member-init, *-use-equals-default, *-c-arrays)
  ~Buffer() = default;

  Buffer& operator=(const Buffer& other) {
    if (this == &other) return *this;
    if (size_ != other.size_) *this = Buffer(other.size_);
    std::copy_n(other.data_, size_, data_);
    return *this;
  }
  Buffer& operator=(Buffer&& other) noexcept {
    if (this != &other) take(other);
    return *this;
  }

  void shrink(Index size) { size_ = std::min(size_, size); }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  [[nodiscard]] T* begin() { return data_; }
  [[nodiscard]] T* end() { return data_ + size_; }
  [[nodiscard]] const T* begin() const { return data_; }
  [[nodiscard]] const T* end() const { return data_ + size_; }
  T& operator[](Index i) { return data_[i]; }
  const T& operator[](Index i) const { return data_[i]; }

 private:
  void take(Buffer& other) {
    size_ = std::exchange(other.size_, 0);
    heap_ = std::move(other.heap_);
    data_ = heap_ ? heap_.get() : local_.data();
    if (!heap_) std::copy_n(other.data_, size_, data_);
  }

  std::array<T, Inline> local_;
  std::unique_ptr<T[]> heap_;  // NOLINT(*-c-arrays)
  T* data_ = local_.data();
  Index size_ = 0;
};

/// A Buffer whose size is known not to pass `Room`, so that it has no use for the heap.
template <class T, Index Room>
class FixedBuffer {  // NOLINT(*-special-member-functions)
 public:
  // Element by element: for a whole array GCC picks string instructions, which take longer to start than these to run.
  // NOLINTBEGIN(*-member-init, *-use-equals-default, *-self-assignment)
  FixedBuffer() : FixedBuffer(0) {}
  explicit FixedBuffer(Index size) : FixedBuffer(size, T()) {}
  FixedBuffer(Index size, const T& value) : size_(size) {
    LINREG_UNROLL
    for (T& element : values_) element = value;
  }
  FixedBuffer(const FixedBuffer& other) { *this = other; }
  FixedBuffer& operator=(const FixedBuffer& other) {
    size_ = other.size_;
    LINREG_UNROLL
    for (Index i = 0; i < Room; ++i) (*this)[i] = other[i];
    return *this;
  }
  // NOLINTEND(*-member-init, *-use-equals-default, *-self-assignment)

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] T* data() { return values_.data(); }
  [[nodiscard]] const T* data() const { return values_.data(); }
  T& operator[](Index i) { return data()[i]; }
  const T& operator[](Index i) const { return data()[i]; }

 private:
  std::array<T, static_cast<std::size_t>(Room)> values_;
  Index size_ = 0;
};

/// Sums and solvers take a `Room`: their number of columns if it is fixed at compile time, and otherwise this.
inline constexpr Index any_size = -1;

template <class T, Index Room, Index Inline = inline_columns>
using BufferFor = std::conditional_t<Room == any_size, Buffer<T, Inline>, FixedBuffer<T, Room>>;

/// Where entry (i, j), with j <= i, lies in a lower triangle that is packed by rows.
constexpr Index packed(Index i, Index j = 0) { return i * (i + 1) / 2 + j; }

struct Unwritten {};

/// A column-major matrix of any number type, zero at first. Symmetric ones use the lower triangle.
template <class T, Index Room = any_size>
class Grid {
 public:
  Grid() = default;
  Grid(Index rows, Index columns) : rows_(rows), columns_(columns), cells_(rows * columns, T{}) {}
  Grid(Unwritten /*tag*/, Index rows, Index columns) : rows_(rows), columns_(columns), cells_(rows * columns) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] T* column(Index j) { return cells_.data() + j * rows_; }
  [[nodiscard]] const T* column(Index j) const { return cells_.data() + j * rows_; }
  T& operator()(Index i, Index j) { return column(j)[i]; }
  const T& operator()(Index i, Index j) const { return column(j)[i]; }

  /// Entry (i, j) of the symmetric matrix whose lower triangle this holds.
  [[nodiscard]] const T& symmetric(Index i, Index j) const { return (*this)(std::max(i, j), std::min(i, j)); }

  Grid& operator+=(const Grid& other) {
    for (Index k = 0; k < cells_.size(); ++k) cells_[k] = cells_[k] + other.cells_[k];
    return *this;
  }

 private:
  Index rows_ = 0;
  Index columns_ = 0;
  BufferFor<T, Room == any_size ? any_size : Room * Room, inline_columns * inline_columns> cells_;
};

}  // namespace linreg::detail
