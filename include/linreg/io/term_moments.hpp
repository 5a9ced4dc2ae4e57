#pragma once

#include <map>
#include <vector>

#include "linreg/io/terms.hpp"
#include "linreg/moments/moments.hpp"

namespace linreg {

/// Restates the Moments of some terms for others. One that is not among the old ones was 0 in every row so far, as is
/// the term of a level that comes late. So a stream can sum a term for every level, and drop the references at its end.
inline Moments<double> for_terms(const Moments<double>& moments, const Terms& old_terms, const Terms& terms) {
  detail::check_count("for_terms", "old_terms", std::ssize(old_terms), moments.features(), "feature");
  Moments<double> none(std::ssize(terms));
  if (moments.rows() == 0) return none;
  std::map<Term, Index> positions;
  for (Index j = 0; const Term& term : old_terms) positions.emplace(term, j++);
  detail::Buffer<Index> sources(std::ssize(terms) + 1, moments.features());
  for (Index j = 0; const Term& term : terms) sources[j++] = positions.contains(term) ? positions[term] : -1;

  const auto old = moments.sums();
  auto sums = none.sums();
  std::tie(sums.rows, sums.weight, sums.weight_exponent, sums.roundoff) =
      std::tie(old.rows, old.weight, old.weight_exponent, old.roundoff);
  for (Index j = 0; j < sums.size(); ++j) {
    if (sources[j] < 0) continue;
    sums.columns[j] = old.columns[sources[j]];
    for (Index i = j; i < sums.size(); ++i) {
      if (sources[i] >= 0) sums.products(i, j) = old.products.symmetric(sources[i], sources[j]);
    }
  }
  return {detail::Checked{}, std::move(sums), moments.log_weights()};
}

}  // namespace linreg
