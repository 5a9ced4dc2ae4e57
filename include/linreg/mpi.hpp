#pragma once

// Moments over an MPI communicator. Every call here is collective: all ranks make it, and all get the same result,
// bit for bit, or throw the same kind of error with the same message. Only a failure of MPI itself is not shared.

#include <mpi.h>

#include <array>
#include <climits>
#include <exception>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "linreg/core/progress.hpp"
#include "linreg/selection/fold_moments.hpp"

namespace linreg {
namespace detail {

inline constexpr const char* mpi_name = "MPI";

/// Only a communicator whose error handler returns gets this far.
inline void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  fail<Error>(mpi_name, text.data());
}

/// An exception as it travels: its message, after a letter for the first of these kinds that it is.
template <class... Kinds>
struct Courier {
  static std::string pack(const std::exception_ptr& failure) {
    try {
      std::rethrow_exception(failure);
    } catch (const std::exception& error) {
      char kind = 'a';
      static_cast<void>(((dynamic_cast<const Kinds*>(&error) != nullptr || (++kind, false)) || ...));
      return kind + std::string(error.what());
    } catch (...) {
      return "zan exception of unknown type";
    }
  }

  [[noreturn]] static void raise_from(int rank, const std::string& packed) {
    const std::string who = join({"rank ", rank});
    char kind = 'a';
    ((kind++ == packed[0] ? fail<Kinds>(who, packed.substr(1)) : void()), ...);
    fail<Error>(who, packed.substr(1));
  }
};

/// Throws the lowest rank's failure on every rank, if any has one.
inline void share_failure(MPI_Comm ranks, const std::exception_ptr& failure) {
  using Errors = Courier<ShapeError, DataError, SettingError, LimitError, ConvergenceError, FileError, Cancelled>;
  int own = 0;
  check_mpi(MPI_Comm_rank(ranks, &own));
  int first = failure ? own : INT_MAX;
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, ranks));
  if (first == INT_MAX) return;
  std::string packed = own == first ? Errors::pack(failure) : "";
  packed.resize(1024);
  check_mpi(MPI_Bcast(packed.data(), static_cast<int>(packed.size()), MPI_CHAR, first, ranks));
  Errors::raise_from(first, packed.substr(0, packed.find('\0')));
}

/// The value that all ranks have, apart from those that pass a negative one. It is -1 if all of them do.
inline Index agree_on(MPI_Comm ranks, std::string_view what, Index value) {
  std::array<long long, 2> extremes{value, value < 0 ? LLONG_MIN : -value};
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, extremes.data(), 2, MPI_LONG_LONG, MPI_MAX, ranks));
  if (extremes[0] >= 0 && extremes[0] != -extremes[1]) {
    fail<ShapeError>(mpi_name, "one rank has ", -extremes[1], " ", what, " and another has ", extremes[0],
                     "; all must have the same");
  }
  return static_cast<Index>(extremes[0]);
}

/// Moments as a message of doubles: its shape, and then every number of its totals.
template <class Kind>
class Message {
 public:
  static void write(const Kind& moments, double* words) {
    *words++ = static_cast<double>(moments.features());
    *words++ = static_cast<double>(moments.targets());
    *words++ = moments.log_weights();
    auto sums = moments.sums();
    for_each_number(sums, [&](auto& number) { *words++ = static_cast<double>(number); });
  }

  static Kind read(const double* words) {
    auto sums = Kind::Sums::none(static_cast<Index>(words[0]), static_cast<Index>(words[1]));
    const double* next = words + header;
    for_each_number(sums, [&]<class T>(T& number) { number = static_cast<T>(*next++); });
    return {Checked{}, std::move(sums), words[2]};
  }

  static Index size(Index columns) { return header + count_of_numbers<decltype(Kind::Sums::weight)>(columns); }

  /// An MPI_User_function. It cannot throw through MPI, and only a failed allocation could make it.
  // NOLINTNEXTLINE(readability-non-const-parameter, bugprone-exception-escape)
  static void merge(void* earlier, void* later, int* count, MPI_Datatype* /*type*/) noexcept {
    const auto* from = static_cast<const double*>(earlier);
    auto* to = static_cast<double*>(later);
    const Index words = *count > 0 ? size(static_cast<Index>(from[0] + from[1])) : 0;
    for (Index k = 0; k < *count; ++k) {
      Kind moments = read(from + k * words);
      moments.merge(read(to + k * words));
      write(moments, to + k * words);
    }
  }

 private:
  static constexpr Index header = 3;
};

/// MPI_Allreduce may give each rank its own rounding, so the total is made once and broadcast.
template <class Kind>
std::vector<Kind> reduce_each(MPI_Comm ranks, const std::vector<const Kind*>& parts) {
  const auto count = static_cast<int>(agree_on(ranks, "folds", std::ssize(parts)));
  agree_on(ranks, "bytes in a scalar", sizeof(Kind::Sums::weight) / 2);
  const Index words = Message<Kind>::size(agree_on(ranks, "features", parts[0]->features()) +
                                          agree_on(ranks, "targets", parts[0]->targets()));
  std::vector<double> own;
  std::vector<double> total;
  share_failure(ranks, failure_of([&] {
                  own.resize(static_cast<std::size_t>(count * words));
                  total.resize(own.size());
                  for (Index k = 0; const Kind* part : parts) Message<Kind>::write(*part, own.data() + words * k++);
                }));

  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op merge = MPI_OP_NULL;
  check_mpi(MPI_Type_contiguous(static_cast<int>(words), MPI_DOUBLE, &type));
  check_mpi(MPI_Type_commit(&type));
  check_mpi(MPI_Op_create(Message<Kind>::merge, 0, &merge));
  int code = MPI_Reduce(own.data(), total.data(), count, type, merge, 0, ranks);
  if (code == MPI_SUCCESS) code = MPI_Bcast(total.data(), count, type, 0, ranks);
  MPI_Op_free(&merge);
  MPI_Type_free(&type);
  check_mpi(code);

  std::vector<Kind> totals;
  totals.reserve(parts.size());
  for (Index k = 0; k < count; ++k) totals.push_back(Message<Kind>::read(total.data() + words * k));
  return totals;
}

}  // namespace detail

/// Calls work() on each rank, and returns its result. If it throws on any rank, this throws on all of them, and so
/// no rank is left waiting in a later collective. Read and add a shard inside it.
template <class Work>
auto on_every_rank(MPI_Comm ranks, const Work& work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    detail::share_failure(ranks, detail::failure_of(work));
  } else {
    std::optional<decltype(work())> result;
    on_every_rank(ranks, [&] { result.emplace(work()); });
    return *std::move(result);  // NOLINT(*-optional-access)
  }
}

/// The Moments of all ranks' rows.
template <class Scalar, int Features, int Targets>
[[nodiscard]] Moments<Scalar, Features, Targets> all_reduce(MPI_Comm ranks,
                                                            const Moments<Scalar, Features, Targets>& moments) {
  return std::move(detail::reduce_each<Moments<Scalar, Features, Targets>>(ranks, {&moments})[0]);
}

/// The same for each fold, in one reduction.
template <class Scalar, int Targets>
[[nodiscard]] FoldMoments<Scalar, Targets> all_reduce(MPI_Comm ranks, FoldMoments<Scalar, Targets> folds) {
  std::vector<const typename FoldMoments<Scalar, Targets>::Fold*> parts;
  parts.reserve(static_cast<std::size_t>(folds.size()));
  for (Index k = 0; k < folds.size(); ++k) parts.push_back(&folds[k]);
  for (Index k = 0; auto& total : detail::reduce_each(ranks, parts)) folds[k++] = std::move(total);
  return folds;
}

/// The Moments of all ranks' shards. A shard with no rows may have no columns too.
template <Numbers XType, Numbers YType, RowWeights WType = Unweighted>
[[nodiscard]] auto all_reduce(MPI_Comm ranks, const XType& X, const YType& y, const WType& weights = {}) {
  using Kind = Moments<detail::ScalarOf<XType>, Eigen::Dynamic, detail::targets_of<YType>>;
  std::optional<Kind> own = on_every_rank(ranks, [&]() -> std::optional<Kind> {
    const detail::Arguments<detail::ScalarOf<XType>> arguments("Moments", X, y);
    const auto& data = arguments.data();
    if (data.rows() == 0) return std::nullopt;
    Kind moments(data.features(), data.targets());
    moments.add(detail::mapped(data.X), detail::mapped(data.Y), weights);
    return moments;
  });
  const Index features = detail::agree_on(ranks, "features", own ? own->features() : -1);
  const Index targets = detail::agree_on(ranks, "targets", own ? own->targets() : -1);
  if (features < 0) detail::fail<ShapeError>(detail::mpi_name, "no rank has any rows; at least one is needed");
  on_every_rank(ranks, [&] {
    if (!own) own.emplace(features, targets);
  });
  return all_reduce(ranks, *own);  // NOLINT(*-optional-access)
}

}  // namespace linreg
