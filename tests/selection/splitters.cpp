#include <algorithm>

#include "support/problems.hpp"

namespace linreg::test {
namespace {

std::vector<Rows> tested(const Folds& folds) {
  std::vector<Rows> all;
  all.reserve(static_cast<std::size_t>(folds.size()));
  for (Index k = 0; k < folds.size(); ++k) all.emplace_back(folds.test_rows(k).begin(), folds.test_rows(k).end());
  return all;
}

}  // namespace

TEST_CASE("k folds test each row once, and a seed fixes them") {
  CHECK(tested(KFold{3, false}.split(7)) == std::vector<Rows>{{0, 1, 2}, {3, 4}, {5, 6}});
  const Folds folds = KFold{4}.split(103);
  for (Index k = 0; k < 4; ++k) {
    Rows all = folds.training_rows(k);
    CHECK(std::ssize(all) == (k < 3 ? 77 : 78));
    all.insert(all.end(), folds.test_rows(k).begin(), folds.test_rows(k).end());
    std::ranges::sort(all);
    CHECK(all == RowSet(103).kept);
  }
  CHECK(tested(folds) == tested(KFold{4}.split(103)));
  CHECK(tested(folds) != tested(KFold{.count = 4, .seed = 1}.split(103)));
  CHECK(tested(folds) != tested(KFold{4, false}.split(103)));
}

TEST_CASE("the other splitters follow their rules") {
  CHECK(tested(LeaveOneOut::split({4, {0, 2, 3}})) == std::vector<Rows>{{0}, {2}, {3}});
  CHECK(tested(GroupKFold{{7, 2, 7, 5, 7, 2}, 2}.split(6)) == std::vector<Rows>{{0, 2, 4}, {1, 3, 5}});
  const Folds in_time = TimeSeriesSplit{2}.split(8);
  CHECK(tested(in_time) == std::vector<Rows>{{4, 5}, {6, 7}});
  CHECK(in_time.training_rows(0) == Rows{0, 1, 2, 3});
  const Folds own = FoldNumbers{{10, -1, 3, 10, -5}}.split(5);
  CHECK(tested(own) == std::vector<Rows>{{2}, {0, 3}});
  CHECK(own.training_rows(1) == Rows{1, 2, 4});
}

TEST_CASE("a train-test split keeps rows with their targets") {
  const VectorXd y = VectorXd::LinSpaced(10, 0, 9);
  const MatrixXd X = columns({y, -y});
  const auto [X_train, X_test, y_train, y_test] = train_test_split(X, y);
  CHECK(y_test.size() == 3);
  CHECK(X_train.col(1) == -y_train);
  CHECK(X_test.col(0) == y_test);
  CHECK(y_train.sum() + y_test.sum() == 45);
  CHECK(MatrixXd(train_test_split(X.sparseView(), y).X_test) == X_test);
  CHECK(train_test_split(X, y, {.test_share = 0.2, .shuffle = false}).y_test == column({8, 9}));
}

TEST_CASE("splitters refuse what cannot be split") {
  CHECK_FAILS(KFold{7}.split(6), SettingError, "KFold: count is 7 but there are only 6 rows");
  CHECK_FAILS(KFold{1}.split(6), SettingError, "count is 1; it must be at least 2");
  CHECK_FAILS((GroupKFold{{1, 1, 2}, 3}.split(3)), SettingError, "only 2 groups");
  CHECK_FAILS((GroupKFold{{1, 2}, 2}.split(3)), ShapeError, "groups has 2 values but must have 3");
  CHECK_FAILS(TimeSeriesSplit{3}.split(3), SettingError, "only 2 rows after the first");
  CHECK_FAILS((FoldNumbers{{4, 4}}.split(2)), SettingError, "same number");
  CHECK_FAILS(HoldOut{0.9}.split(3), SettingError, "leaves none to train on");
  CHECK_FAILS(take_rows(column({1, 2}), Rows{2}), ShapeError, "row 2 is asked for");
}

}  // namespace linreg::test
