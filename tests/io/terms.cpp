#include "linreg/io/terms.hpp"

#include "support/checks.hpp"

namespace linreg::test {
namespace {

std::string spelled(const Terms& terms) {
  std::string all;
  for (const Term& term : terms) all += (all.empty() ? "" : " ") + to_string(term);
  return all;
}

}  // namespace

TEST_CASE("a column's exact name wins over the syntax of terms") {
  const ColumnNames names({"a", "b", "CO(GT)", "log(a)", "a*b", "size, m^2"});
  const Terms terms = parse_terms("A, log(CO(GT)), log(a), a*b, b * a, size, m^2, sqrt(size, m^2)*b^2", names);
  CHECK(spelled(terms) == "a log(CO(GT)) log(a) a*b b*a size, m^2 sqrt(size, m^2)*b^2");
  CHECK(terms.at(2).at(0).function == Function::none);
  CHECK(terms.at(3).size() == 1);
  CHECK_FAILS(parse_term("log(CO(GX))", names), SettingError, "the nearest is 'CO(GT)'");
  CHECK_FAILS(parse_term("a^99", names), SettingError, "from 1 to 32");
}

TEST_CASE("levels and products are coded as R codes them") {
  const ColumnNames names({"x", "g", "h"});
  const Levels levels{{"g", {"a", "b"}}, {"h", {"u", "v"}}};
  const auto coded = [&](const char* text, Coding coding, int degree = 1) {
    return spelled(with_levels(products_of(parse_terms(text, names), degree, levels), levels, coding));
  };
  CHECK(coded("x,g,g*x", Coding::with_intercept) == "x g=b g=b*x");
  CHECK(coded("g*x", Coding::with_intercept) == "g=a*x g=b*x");
  CHECK(coded("g,h", Coding::without_intercept) == "g=a g=b h=v");
  CHECK(coded("x,g", Coding::with_intercept, 2) == "x g=b x^2 x*g=b");
  CHECK_FAILS(products_of(Terms(2000, {{"x"}}), 2, levels), LimitError, "more than 1,000,000 terms");
}

}  // namespace linreg::test
