#pragma once

// The C++ side of run.py. A program is called as `program TASK FOLDER KEY=VALUE...`. It reads the arrays in the
// folder, times the task, prints Google Benchmark's JSON, and leaves its result in the folder to be checked.

#include <benchmark/benchmark.h>

#include <Eigen/Core>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

class Job {
 public:
  explicit Job(const std::vector<std::string>& words) : task_(words.at(1)), folder_(words.at(2)) {
    for (std::size_t k = 3; k < words.size(); ++k) {
      const std::size_t equals = words[k].find('=');
      settings_[words[k].substr(0, equals)] = std::stod(words[k].substr(equals + 1));
    }
  }

  [[nodiscard]] const std::string& task() const { return task_; }
  [[nodiscard]] double setting(const std::string& key) const { return settings_.at(key); }
  [[nodiscard]] Eigen::Index count(const std::string& key) const { return static_cast<Eigen::Index>(setting(key)); }
  [[nodiscard]] bool has(const std::string& array) const { return std::filesystem::exists(folder_ / array); }

  /// An array with as many rows as its file holds.
  template <class Matrix>
  [[nodiscard]] Matrix read(const std::string& array, Eigen::Index columns = 1) const {
    const auto bytes = static_cast<Eigen::Index>(std::filesystem::file_size(folder_ / array));
    Matrix values(bytes / columns / static_cast<Eigen::Index>(sizeof(typename Matrix::Scalar)), columns);
    std::ifstream(folder_ / array, std::ios::binary).read(reinterpret_cast<char*>(values.data()), bytes);
    return values;
  }

  /// Times work(), and saves describe(its result) as doubles by columns.
  template <class Work, class Describe>
  void time(const Work& work, const Describe& describe) const {
    const double before = peak_megabytes();
    const auto start = std::chrono::steady_clock::now();
    const auto result = work();
    const double first = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    const bool once = first > 5;
    const double extra = peak_megabytes() - before;
    const auto timed = [&](benchmark::State& state) {
      for ([[maybe_unused]] auto step : state) once ? state.SetIterationTime(first) : benchmark::DoNotOptimize(work());
      state.counters["megabytes"] = extra;
    };
    auto* runs = benchmark::RegisterBenchmark(task_.c_str(), timed);
    once ? runs->UseManualTime()->Iterations(1) : runs->UseRealTime()->MinTime(0.02)->Repetitions(first > 0.2 ? 3 : 9);
    benchmark::JSONReporter reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter);
    const Eigen::MatrixXd values = describe(result).template cast<double>();
    std::ofstream(folder_ / "result", std::ios::binary)
        .write(reinterpret_cast<const char*>(values.data()), values.size() * Eigen::Index{sizeof(double)});
  }

  template <class Work>
  void time(const Work& work) const {
    time(work, [](const auto& result) -> const auto& { return result; });
  }

 private:
  static double peak_megabytes() {
    // getrusage would start from the peak of the Python process that launched this one.
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    double kilobytes = 0;
    status >> kilobytes;
    return kilobytes / 1024;
  }

  std::string task_;
  std::filesystem::path folder_;
  std::map<std::string, double> settings_;
};

/// The intercept, then the coefficients.
template <class Vector>
Eigen::VectorXd parameters(double intercept, const Vector& coefficients) {
  Eigen::VectorXd all(coefficients.size() + 1);
  all << intercept, coefficients.template cast<double>();
  return all;
}

/// Calls run(job, X) with X in the job's scalar type and storage order.
template <class Run>
int main(int argc, char** argv, const Run& run) try {
  const Job job({argv, argv + argc});
  const auto in_order = [&]<class Scalar>(Scalar) {
    using Eigen::Dynamic;
    if (job.count("row_major") == 0) {
      run(job, job.read<Eigen::Matrix<Scalar, Dynamic, Dynamic>>("X", job.count("columns")));
    } else {
      run(job, job.read<Eigen::Matrix<Scalar, Dynamic, Dynamic, Eigen::RowMajor>>("X", job.count("columns")));
    }
  };
  if (job.count("bytes") == sizeof(float)) {
    in_order(0.0F);
  } else {
    in_order(0.0);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace bench
