#pragma once

// Published data sets, read from the folder that LINREG_REFERENCE_DATA names. Without it their tests are skipped.

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "support/checks.hpp"

namespace linreg::test {

inline const char* reference_folder() { return std::getenv("LINREG_REFERENCE_DATA"); }
inline auto needs_reference_data() { return doctest::skip(reference_folder() == nullptr); }

inline std::filesystem::path reference_file(const std::string& name) {
  const char* folder = reference_folder();
  std::filesystem::path path = std::filesystem::path(folder == nullptr ? "" : folder) / name;
  REQUIRE_MESSAGE(std::filesystem::exists(path), path.string(), " is missing");
  return path;
}

inline constexpr std::array nist_regressions{"Norris",   "Pontius",  "NoInt1",   "NoInt2",   "Filip",   "Longley",
                                             "Wampler1", "Wampler2", "Wampler3", "Wampler4", "Wampler5"};

/// One of NIST's Statistical Reference Datasets.
class NistSet {
 public:
  explicit NistSet(const std::string& name) {
    std::ifstream file(reference_file("nist/" + name + ".dat"));
    constexpr std::size_t header_lines = 60;
    std::vector<double> values;
    Index rows = 0;
    for (std::string line; std::getline(file, line);) {
      std::istringstream words(line);
      if (header_.size() < header_lines) {
        header_.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
      } else if (line.find_first_of("0123456789") != std::string::npos) {
        values.insert(values.end(), std::istream_iterator<double>(words), std::istream_iterator<double>());
        ++rows;
      }
    }
    table_ = Eigen::Map<RowMajor<double>>(values.data(), rows, std::ssize(values) / std::max(rows, Index{1}));
  }

  [[nodiscard]] VectorXd y() const { return table_.col(0); }
  [[nodiscard]] MatrixXd X() const { return table_.rightCols(table_.cols() - 1); }

  /// The certified B0, B1 ...; B0 is 0 in a model without it.
  [[nodiscard]] VectorXd parameters() const { return parameter_column(1); }
  [[nodiscard]] VectorXd standard_errors() const { return parameter_column(2); }

  /// The number that ends the line whose last word before it is `label`.
  [[nodiscard]] double certified(const std::string& label) const {
    for (const auto& words : header_) {
      if (words.size() > 1 && words.end()[-2] == label && words.back().find('.') != std::string::npos)
        return std::stod(words.back());
    }
    return not_a_number();
  }

 private:
  [[nodiscard]] VectorXd parameter_column(std::size_t word) const {
    std::vector<double> found;
    for (const auto& words : header_) {
      if (words.size() != 3 || words[0][0] != 'B' || words[0].size() > 3) continue;
      found.resize(std::stoul(words[0].substr(1)));
      found.push_back(std::stod(words[word]));
    }
    return Eigen::Map<VectorXd>(found.data(), std::ssize(found));
  }

  std::vector<std::vector<std::string>> header_;
  MatrixXd table_;
};

/// The correct digits of the worst entry, up to the 15 that NIST certifies.
inline double correct_digits(const VectorXd& actual, const VectorXd& certified) {
  REQUIRE(actual.size() == certified.size());
  double worst = 1e-15;
  for (Index k = 0; k < actual.size(); ++k) {
    REQUIRE(detail::is_finite(actual(k) - certified(k)));
    worst = std::max(worst, std::abs(actual(k) - certified(k)) / (certified(k) == 0 ? 1 : std::abs(certified(k))));
  }
  return -std::log10(worst);
}

}  // namespace linreg::test
