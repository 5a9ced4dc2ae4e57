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

/// Whole lines of a stream, which may be a pipe, a megabyte at a time.
class TextWindow {
 public:
  TextWindow(std::istream& in, std::string who) : in_(&in), who_(std::move(who)) {}

  /// It is empty, or ends with a line end.
  [[nodiscard]] std::string_view text() const {
    return std::string_view(bytes_).substr(first_, lines_end_ - held_ - first_);
  }

  /// Whether the text reaches the end of the stream.
  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] std::int64_t bytes_read() const { return bytes_read_; }

  void drop_front(std::size_t bytes) { first_ += bytes; }

  /// Hides the last lines until the next `extend`, or for good if the stream has ended.
  void hold_back(std::size_t bytes) { held_ = bytes; }

  /// Takes in at least one more line, if there is one, and at least as much as was held back.
  void extend() {
    if (ended_) return;
    const std::size_t held = std::exchange(held_, 0);
    for (const std::size_t enough = text().size() + held; text().size() <= enough && !ended_;) {
      if (std::cmp_greater(end_ - lines_end_, CsvLimits::row_bytes)) {
        fail<LimitError>(who_, "a line is longer than the limit of ", grouped(CsvLimits::row_bytes), " bytes");
      }
      take_block();
    }
  }

  /// Reads the block that `extend` will want. It may run while other threads read the text.
  void read_ahead() {
    if (ended_ || ahead_end_ > 0) return;
    ahead_end_ = gap;
    // A small file should not pay for clearing a large buffer.
    for (const std::size_t wanted : {gap, block_bytes - gap}) {
      if (ahead_.size() <= ahead_end_ + wanted) ahead_.resize(ahead_end_ + wanted + 1);
      in_->read(ahead_.data() + ahead_end_, static_cast<std::streamsize>(wanted));
      ahead_end_ += static_cast<std::size_t>(in_->gcount());
      if (in_->peek() == std::istream::traits_type::eof()) break;
    }
  }

 private:
  static constexpr std::size_t block_bytes = 1 << 20;
  static constexpr std::size_t gap = 64 << 10;  ///< Room in front of a block for what is left of the one before.

  void take_block() {
    read_ahead();
    if (in_->bad()) fail<FileError>(who_, "the file cannot be read");
    bytes_read_ += static_cast<std::int64_t>(ahead_end_ - gap);
    ended_ = !in_->good();
    if (ended_) ahead_[ahead_end_++] = '\n';
    const std::size_t added = std::exchange(ahead_end_, 0) - gap;
    const std::size_t kept = end_ - first_;
    const std::size_t whole = lines_end_ - first_;
    if (kept <= gap) {
      std::copy_n(bytes_.data() + first_, kept, ahead_.data() + gap - kept);
      bytes_.swap(ahead_);
      first_ = gap - kept;
    } else {
      bytes_.erase(end_).erase(0, std::exchange(first_, 0)).append(ahead_, gap, added);
    }
    end_ = first_ + kept + added;
    // A carriage return at the very end may be half of a line end.
    const std::size_t last =
        std::string_view(bytes_).substr(end_ - added, added - (bytes_[end_ - 1] == '\r' ? 1 : 0)).find_last_of("\r\n");
    lines_end_ = last == std::string_view::npos ? first_ + whole : end_ - added + last + 1;
  }

  std::istream* in_;
  std::string who_;
  std::string bytes_;
  std::size_t first_ = 0;
  std::size_t lines_end_ = 0;
  std::size_t held_ = 0;
  std::size_t end_ = 0;
  std::string ahead_;
  std::size_t ahead_end_ = 0;  ///< If 0, no block is waiting.
  std::int64_t bytes_read_ = 0;
  bool ended_ = false;
};

}  // namespace linreg::detail
