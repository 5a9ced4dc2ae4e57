#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <system_error>
#include <utility>

#include "linreg/core/errors.hpp"

namespace linreg {
namespace detail {

[[noreturn]] inline void fail_on_file(const std::filesystem::path& path, std::string_view action,
                                      std::error_code cause = {errno, std::generic_category()}) {
  fail<FileError>(printable(path.string()), "cannot ", action, " the file: ", cause.message());
}

}  // namespace detail

/// Throws a FileError that says why, if it cannot.
inline std::ifstream open_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) detail::fail_on_file(path, "open");
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    detail::fail_on_file(path, "open", std::make_error_code(std::errc::is_a_directory));
  }
  return file;
}

/// Writes beside a file and takes its place on `commit`, so that a failure leaves the old one whole.
/// A device or pipe is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path) : path_(path), draft_(path) {
    std::error_code ignored;
    const std::filesystem::file_status old = std::filesystem::status(path, ignored);
    if (is_regular_file(old)) path_ = std::filesystem::canonical(path, ignored);
    if (is_regular_file(old) || !exists(old))
      draft_ = path_.parent_path() / detail::join({".linreg-", std::random_device{}()});
    stream_.open(draft_, std::ios::binary);
    if (!stream_) detail::fail_on_file(path, "write");
    if (is_regular_file(old)) std::filesystem::permissions(draft_, old.permissions(), ignored);
  }

  OutputFile(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile() {
    stream_.close();
    if (std::error_code ignored; draft_ != path_) std::filesystem::remove(draft_, ignored);
  }

  [[nodiscard]] std::ostream& stream() { return stream_; }

  void commit() {
    stream_.close();
    if (!stream_) detail::fail_on_file(path_, "write");
    std::error_code cause;
    if (draft_ != path_) std::filesystem::rename(draft_, path_, cause);
    if (cause) detail::fail_on_file(path_, "replace", cause);
  }

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::ofstream stream_;
};

}  // namespace linreg
