#pragma once

// A table from a file or a pipe, with progress on the terminal.

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

#include "linreg/io/csv.hpp"
#include "linreg/io/terms.hpp"
#include "options.hpp"

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace cli {

/// One line on a terminal's stderr, shown once a stage has taken a noticeable time and wiped at its end.
class Meter {
 public:
  explicit Meter(std::string stage) : stage_(std::move(stage)) {}
  Meter(const Meter&) = delete;
  Meter(Meter&&) = delete;
  Meter& operator=(const Meter&) = delete;
  Meter& operator=(Meter&&) = delete;
  ~Meter() { wipe(); }

  void show(const std::string& state) {
    const auto now = std::chrono::steady_clock::now();
    if (!on_terminal() || now - last_ < std::chrono::milliseconds(250)) return;
    last_ = now;
    shown_ = true;
    std::cerr << "\r\033[K" << stage_ << ": " << state << std::flush;
  }

  void show(std::int64_t done, std::int64_t total) { show(std::to_string(100 * done / total) + "%"); }

  void wipe() {
    if (std::exchange(shown_, false)) std::cerr << "\r\033[K" << std::flush;
  }

 private:
  static bool on_terminal() {
#ifdef STDERR_FILENO
    static const bool terminal = isatty(STDERR_FILENO) != 0;
    return terminal;
#else
    return false;
#endif
  }

  std::string stage_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

class Input {
 public:
  Input(const std::string& path, const CsvOptions& options)
      : name(path == "-" ? "standard input" : printable(path)),
        file_(path == "-" ? std::ifstream() : open_file(path)),
        size_(path != "-" && std::filesystem::is_regular_file(path)
                  ? static_cast<std::int64_t>(std::filesystem::file_size(path))
                  : 0),
        reader_(path == "-" ? std::cin : file_, options, name) {}

  std::string name;

  [[nodiscard]] CsvReader& reader() { return reader_; }
  [[nodiscard]] bool can_be_reread() const { return size_ > 0; }

  bool next(Table& batch) {
    const std::int64_t done = reader_.bytes_read();
    size_ > 0 ? meter_.show(done, size_) : meter_.show(std::to_string(done >> 20) + " MB");
    const bool found = reader_.next(batch);
    if (reader_.ended()) meter_.wipe();
    return found;
  }

  /// The positions of the columns in some lists with commas.
  [[nodiscard]] std::vector<Index> columns_in(const Names& lists) const {
    std::vector<Index> columns;
    for (const std::string& list : lists) {
      for (const std::string& column : parse_names(list, reader_.names()))
        columns.push_back(reader_.names().index_of(column));
    }
    return columns;
  }

  template <class... Pieces>
  [[noreturn]] void refuse(const Pieces&... pieces) const {
    detail::fail<DataError>(name, pieces...);
  }

 private:
  std::ifstream file_;
  std::int64_t size_;
  CsvReader reader_;
  Meter meter_{"Reading"};
};

using detail::in_quotes;
using detail::join;

/// "1 row" or "1,200 rows".
inline std::string count_of(std::int64_t count, const std::string& thing) {
  return join({detail::grouped(static_cast<double>(count)), " ", thing, count == 1 ? "" : "s"});
}

}  // namespace cli
