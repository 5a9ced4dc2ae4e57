#pragma once

#include <algorithm>
#include <cstddef>
#include <istream>
#include <string>
#include <string_view>
#include <utility>

#include "linreg/io/csv_options.hpp"
#include "linreg/io/text.hpp"

namespace linreg::detail {

/// Whole lines of a stream, which may be a pipe, a few megabytes at a time.
class TextWindow {
 public:
  TextWindow(std::istream& in, std::string who) : in_(&in), who_(std::move(who)) {}

  /// It is empty, or ends with a line end.
  [[nodiscard]] std::string_view text() const { return std::string_view(bytes_).substr(first_, lines_end_ - first_); }

  /// Whether the text reaches the end of the stream.
  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] std::int64_t bytes_read() const { return bytes_read_; }

  void drop_front(std::size_t bytes) { first_ += bytes; }
  void drop_back(std::size_t bytes) { lines_end_ -= bytes; }

  /// Reads at least one more line, if there is one.
  void extend() {
    if (ended_) return;
    std::copy(bytes_.data() + first_, bytes_.data() + end_, bytes_.data());
    end_ -= first_;
    lines_end_ -= std::exchange(first_, 0);
    for (const std::size_t before = lines_end_; lines_end_ == before && !ended_;) {
      if (std::cmp_greater(end_ - lines_end_, CsvLimits::row_bytes)) {
        fail<LimitError>(who_, "a line is longer than the limit of ", grouped(CsvLimits::row_bytes), " bytes");
      }
      read_block();
    }
  }

 private:
  void read_block() {
    // A small file should not pay for clearing a large buffer.
    constexpr std::size_t first_bytes = 64 << 10;
    constexpr std::size_t block_bytes = 2 << 20;
    const std::size_t start = end_;
    for (const std::size_t wanted : {first_bytes, block_bytes - first_bytes}) {
      if (bytes_.size() <= end_ + wanted) bytes_.resize(end_ + wanted + 1);
      in_->read(bytes_.data() + end_, static_cast<std::streamsize>(wanted));
      end_ += static_cast<std::size_t>(in_->gcount());
      bytes_read_ += in_->gcount();
      ended_ = in_->peek() == std::istream::traits_type::eof();
      if (in_->bad()) fail<FileError>(who_, "the file cannot be read");
      if (ended_) break;
    }
    if (ended_) bytes_[end_++] = '\n';
    // A carriage return at the very end may be half of a line end.
    const std::string_view fresh =
        std::string_view(bytes_).substr(start, end_ - start - (bytes_[end_ - 1] == '\r' ? 1 : 0));
    const std::size_t last = fresh.find_last_of("\r\n");
    if (last != std::string_view::npos) lines_end_ = start + last + 1;
  }

  std::istream* in_;
  std::string who_;
  std::string bytes_;
  std::size_t first_ = 0;
  std::size_t lines_end_ = 0;
  std::size_t end_ = 0;
  std::int64_t bytes_read_ = 0;
  bool ended_ = false;
};

}  // namespace linreg::detail
