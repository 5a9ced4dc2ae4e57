#include "linreg/io/csv.hpp"

#include "support/reference_data.hpp"

namespace linreg::test {

TEST_CASE("a table reads the same however it was saved") {
  for (const std::string text :
       {"a,b\n1,2.5\n-3,4e1\n", "a;b\r\n1;2.5\r\n-3;40", "a\tb\r1\t2.5\r-3\t+40\r", "  a    b\n  1  2.5 \n -3\t40\n",
        "a|b\n1|2.5\n-3|40\n", "\xEF\xBB\xBF\"a\",\"b\"\n\"1\", 2.5 \n\n-3,\"40\"\n,\n", "\na,b,,\n1,2.5,,\n-3,40,,\n",
        "\"\",a,b\n\"x, \"\"y\"\"\",1,2.5\nz,-3,40\n"}) {
    CAPTURE(text);
    const Table table = parse_csv(text);
    CHECK(table.names == std::vector<std::string>{"a", "b"});
    CHECK(distance(table.values, columns({column({1, -3}), column({2.5, 40})})) == 0);
  }
}

TEST_CASE("a column is found in another letter case, unless one matches exactly") {
  CHECK(parse_csv("a,PRICE\n1,2\n").index_of("price") == 1);
  CHECK(parse_csv("Price,price\n1,2\n").index_of("price") == 1);
}

TEST_CASE("what cannot be read is refused with its place") {
  CHECK_FAILS(parse_csv(""), FileError, "empty");
  CHECK_FAILS(parse_csv("a,b\n"), FileError, "no rows");
  CHECK_FAILS(parse_csv("1,2\n3,4\n"), FileError, "must name the columns");
  CHECK_FAILS(parse_csv("a,b\n1,2\n\n3,x\n"), FileError, "line 4, column 'b': 'x' is not a finite number");
  CHECK_FAILS(parse_csv("a,b\n1,\n"), FileError, "line 2, column 'b': the cell is empty");
  CHECK_FAILS(parse_csv("a,b\n1,nan\n"), FileError, "'nan' is not a finite number");
  CHECK_FAILS(parse_csv("a;b\n1,5;2\n"), FileError, "decimal point");
  CHECK_FAILS(parse_csv("a,b\n1,2,3\n"), FileError, "line 2 has 3 cells but the header has 2");
  CHECK_FAILS(parse_csv("a,b\n1,\"2\n"), FileError, "line 2: a quote is never closed");
  CHECK_FAILS(parse_csv("a,a\n1,2\n").index_of("a"), SettingError, "several columns are named 'a'");
}

TEST_CASE("published tables fit as they are" * needs_reference_data()) {
  const auto r2 = [](const std::string& name, const std::string& target) {
    Table table = read_csv(reference_file("tables/" + name));
    const VectorXd y = table.take(target);
    return r2_score(y, LinearRegression{}.fit(table.values, y).predict(table.values));
  };
  CHECK(r2("diabetes.data", "Y") == near(0.5177, 1e-4));
  CHECK(r2("Advertising.csv", "Sales") == near(0.897, 5e-4));
  // R 4.5: summary(lm(quality ~ ., read.csv("winequality-red.csv", sep = ";")))$r.squared
  CHECK(r2("winequality-red.csv", "quality") == near(0.3605517, 1e-7));
}

}  // namespace linreg::test
