#include "linreg/io/csv.hpp"

#include <nlohmann/json.hpp>

#include "support/problems.hpp"
#include "support/reference_data.hpp"

namespace linreg::test {
namespace {

VectorXd column_of(const std::string& text, const CsvOptions& options = {}) {
  return parse_csv(text, options).values.col(1);
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

/// A random table of numbers and awkward labels, as one of several programs would write it.
struct SavedTable {
  std::string text;
  MatrixXd numbers;
  Names labels;

  SavedTable(Random& random, Index n) : numbers(n, 2) {
    const auto pick = [&](const Names& choices) {
      return choices[static_cast<std::size_t>(random.below(std::ssize(choices)))];
    };
    const std::string separator = pick({",", ";", "\t", "|", " , "});
    const std::string end = pick({"\n", "\r\n", "\r"});
    const std::string quote = pick({"", "\""});
    const bool commas = separator == ";" && random.below(2) == 0;
    const double scale = random.below(2) == 0 ? 1e4 : 1e18;
    text = pick({"", "\xEF\xBB\xBF", "A title" + end + end, "# a comment" + end}) + "a" + separator + "label" +
           separator + "b" + end;
    for (Index i = 0; i < n; ++i) {
      labels.push_back(pick({"plain", "NA", "two\nlines", "a,b;c|d\te", "say \"x\"", "1,2\n3,4\n5,6", "ünï", "=1+1"}));
      if (i < 3) labels.back() = std::string("word") + static_cast<char>('a' + i);
      std::string label;
      for (const char c : labels.back()) label.append(c == '"' ? 2 : 1, c);
      std::array<std::string, 2> cells;
      for (Index j = 0; std::string & cell : cells) {
        cell = detail::spell_exactly(numbers(i, j++) =
                                         std::round(random.uniform() * scale) / scale * 0.5 + (i == 0 ? 1e-5 : 0));
        if (commas) std::ranges::replace(cell, '.', ',');
      }
      text += detail::join({quote, cells[0], quote, separator, "\"", label, "\"", separator, cells[1], end,
                            random.below(50) == 0 ? end : ""});
    }
  }
};

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  for (const std::string text : {"a,b\n1,2.5\n-3,4e3\n",
                                 "a;b\r\n1;2.5\r\n-3;4000",
                                 "a\tb\r1\t2.5\r-3\t+4000\r",
                                 "  a    b\n  1  2.5 \n -3\t4000\n",
                                 "a|b\n1|2.5\n-3|4000\n",
                                 "\xEF\xBB\xBF\"a\",\"b\"\n\"1\", 2.5 \n\n-3,\"4000\"\n,\n",
                                 "\na,b,,\n1,2.5,,\n,,,\n-3,4000,,\n",
                                 "\"\",a,b\n\"x, \"\"y\"\"\",1,2.5\nz,-3,4000\n",
                                 "\"a\" \"b\"\n\"1\" 1 2.5\n\"2\" -3 4000\n",
                                 "a\tb\n1\t1\t2.5\n2\t-3\t4000\n",
                                 "a;b\n1;2,5\n-3;4.000\n",
                                 "a;b\n1;2,5\n\u22123;4\u00a0000,0\n",
                                 "a,b\n1,2.5\n-3,\"4,000\"\n",
                                 "a,b\n1,\"2,5\"\n-3,4000\n",
                                 "Sales, by region, in 2024\n\na,b\n1,2.5\n-3,4000\n",
                                 "Sales,\n,\na,b\n1,2.5\n-3,4000\n",
                                 "# made by a \"tool\n# v2\na,b\n1,2.5\n-3,4000\n",
                                 "# a b\n1 2.5\n-3 4000\n",
                                 "sep=;\na;b\n1;2.5\n-3;4000\n",
                                 "```csv\na,b\n1,2.5\n-3,4000\n```\n",
                                 "a,b\n1,2.5,\n-3,4000,\n",
                                 "Source,survey\nUnit,kg\n\na,b\n1,2.5\n-3,4000\n"}) {
    CAPTURE(text);
    const Table table = parse_csv(text);
    CHECK(table.names() == Names{"a", "b"});
    CHECK(distance(table.values, columns({column({1, -3}), column({2.5, 4000})})) == 0);
  }
  CHECK(parse_csv("#1,1,2\n#2,2,4\n3,3,6\n", {.columns = {"x2"}}).rows() == 3);
  CHECK(parse_csv("town\nNew York\nLos Angeles\n", {.columns = {"town"}}).text(0, 0) == "New York");
  CHECK(parse_csv("a,b\n1,2\n3,4\nSource: survey,\n\n", {.skip_last = 1}).rows() == 2);
  CHECK(parse_csv("Title\n1,2\n3,4\n").names() == Names{"x1", "x2"});
  CHECK(parse_csv(",0,1\n0,5,6\n1,7,8\n").names() == Names{"0", "1"});
  CHECK(parse_csv("a,2019,2020\n1,5,6\n2,7,8\n").names() == Names{"a", "2019", "2020"});
  CHECK(parse_csv("x\n1.5\n2\n").values == column({1.5, 2}));
}

TEST_CASE("random tables read back exactly, across stretches and blocks") {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const SavedTable saved(random, round % 100 == 0 ? 150'000 : 3 + random.below(60));
    CAPTURE(saved.text.substr(0, 300));
    const Table table = parse_csv(saved.text);
    REQUIRE(table.names() == Names{"a", "label", "b"});
    CHECK(distance(columns({table.values.col(0), table.values.col(2)}), saved.numbers) == 0);
    Names labels;
    for (Index i = 0; i < table.rows(); ++i) labels.push_back(table.text(i, 1));
    CHECK((labels == saved.labels));
  }
}

TEST_CASE("short decimals round as std::from_chars rounds them") {
  Random random(2);
  std::string text = "a\n";
  VectorXd expected(20'000);
  for (double& value : expected) {
    std::string digits = std::to_string(random.below(std::llround(std::pow(10, 1 + random.below(14)))));
    digits.insert(static_cast<std::size_t>(1 + random.below(std::ssize(digits))), ".");
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    text += digits + "\n";
  }
  CHECK(parse_csv(text).values == expected);
}

TEST_CASE("what is missing depends on the column") {
  const Table table = parse_csv("a,b\n1,NA\nNA,EU\n?,\n-200.0,Asia\n,eu\n2,-200\n", {.na = {"-200"}});
  CHECK(table.values.col(0).array().isNaN().count() == 4);
  CHECK(table.column(1).levels == Names{"Asia", "eu", "EU", "NA"});
  CHECK(table.text(0, 1) == "NA");
  CHECK(table.values.col(1).array().isNaN().count() == 2);
  CHECK(parse_csv("a,b\n1,10\n2,9.0\n3,NA\n4,9\n", {.categorical = {"B"}}).column(1).levels == Names{"9", "10"});
  CHECK(parse_csv("a,b\n1,2\n2,3\n3,oops\n", {.columns = {"a"}}).names() == Names{"a"});
}

TEST_CASE("dates become days, in the order that their column shows") {
  for (const std::string dates :
       {"2024-02-01\n2,2024-02-29", "1/2/2024\n2,29/2/2024", "02/01/24\n2,02/29/24", "01.02.2024\n2,29.02.2024",
        "1 Feb 2024\n2,\"February 29, 2024\"", "2024/02/01 12:00 AM\n2,2024-02-29T05:30:00.0+05:30"}) {
    CAPTURE(dates);
    CHECK(column_of("a,b\n1," + dates + "\n") == column({19754, 19782}));
  }
  CHECK(column_of("a,b\n" + repeated("1,01/02/2024\n", 400'000) + "1,02/13/2024\n")(0) == 19724);
  CHECK_FAILS(parse_csv("a,b\n1,01/01/2024\n2,01/02/2024\n"), FileError,
              "line 3, column 'b': '01/02/2024' could have its day or its month first; pass --dates");
  CHECK(column_of("a,b\n1,01/02/2024\n", {.dates = DateOrder::month_first})(0) == 19724);
  CHECK_FAILS(parse_csv("a,b\n1,2024-02-28\n2,2024-02-30\n3,2024-03-01\n"), FileError,
              "line 3, column 'b': '2024-02-30' is not a date");
}

TEST_CASE("a column is found in another letter case, unless one matches exactly") {
  CHECK(parse_csv("a,GRÖßE\n1,2\n").index_of("größe") == 1);
  CHECK(parse_csv("Price,price\n1,2\n").index_of("price") == 1);
  CHECK_FAILS(parse_csv("size,price\n1,2\n").index_of("prise"), SettingError, "the nearest is 'price'");
  CHECK_FAILS(parse_csv("a,a\n1,2\n").index_of("a"), SettingError, "several columns are named 'a'");
}

TEST_CASE("what cannot be read one way is refused with its place and the flag that settles it") {
  CHECK_FAILS(parse_csv(""), FileError, "empty");
  CHECK_FAILS(parse_csv("a,b\n"), FileError, "no rows");
  CHECK_FAILS(parse_csv("a,b\n1,2\n\n3,x\n"), FileError, "line 4, column 'b': 'x' is not a number");
  CHECK_FAILS(parse_csv("a,b\n1,x\n2,3\n3,4\n"), FileError, "line 2, column 'b': 'x' is not a number");
  CHECK_FAILS(parse_csv("a,b\n1,2\n1,inf\n"), FileError, "--na");
  CHECK_FAILS(parse_csv("a,b\n" + repeated("1,2\n", 900'000) + "3,x\n"), FileError, "line 900002, column 'b'");
  CHECK_FAILS(parse_csv("a,b\n" + repeated("1,soon\n", 50'000) + "1,3\n2,4\n"), FileError,
              "line 2, column 'b': 'soon'");
  CHECK_FAILS(parse_csv("a,b\n1,12 kg\n2,13 kg\n"), FileError, "is a number with a unit");
  CHECK_FAILS(parse_csv("a;b\n1;1.234\n2;5.678\n"), FileError, "'1.234' could be 1.234 or 1234; pass --decimal");
  CHECK_FAILS(parse_csv("a\tb\n1\t1,234\n2\t5\n"), FileError, "--decimal");
  CHECK(column_of("a;b\n1;1.234\n", {.decimal = ','})(0) == 1234);
  CHECK_FAILS(parse_csv("a,b\n1,2\n1,2,3\n4,5\n"), FileError, "line 3, column 'b': the row goes on");
  CHECK_FAILS(parse_csv("a,b,c\n1,2,3\n1,2\n4,5,6\n"), FileError, "line 3, column 'c': the row ends before");
  CHECK_FAILS(parse_csv("a,b\n1,2\n1,\"2\n3,4\n"), FileError, "line 3, column 'b': a quote is never closed");
  CHECK_FAILS(parse_csv("a,b\n1,\"x\"\n2,\"y\n3,\"z\"\n4,\"w\n"), FileError,
              "line 3, column 'b': a quote is never closed");
  CHECK_FAILS(parse_csv("a,b\nx,1\ny,2\nTotal,3\n\n"), FileError, "line 4: this row looks like a total");
  CHECK_FAILS(parse_csv("a,b\nx,1\ny,2\nTotal (2),3\nAverage,1.5\n"), FileError, "line 4: this row looks like a total");
  CHECK_FAILS(parse_csv("year,sales\n2019,1,200\n2020,2,350\n2021,3,125\n"), FileError,
              "line 2, column 'sales': the row goes on");
  CHECK_FAILS(parse_csv("a\tb\n1\t1.200\n2\t950\n"), FileError, "'1.200' could be 1.2 or 1200");
  CHECK_FAILS(parse_csv("a,b\n1,24-01-15\n2,24-02-16\n"), FileError, "pass --dates ymd");
  CHECK(column_of("a,b\n1,24-02-01\n", {.dates = DateOrder::year_first})(0) == 19754);
  CHECK(parse_csv("a,b\nx,1\ny,2\nTotal,3\n", {.totals = Totals::skip}).rows() == 2);
  CHECK_FAILS(parse_csv("0,1,2\n5,6,7\n"), FileError, "--header or --no-header");
  CHECK_FAILS(parse_csv("a,Gr\xF6\xDF\n1,2\n"), FileError, "line 1: this is not UTF-8");
  CHECK_FAILS(parse_csv(std::string("a\0,\0b\0\n\0001\0,\0002\0", 14)), FileError, "not UTF-8");
  CHECK_FAILS(parse_csv("a,b\n" + repeated("1,x\n", 50'000) + "1,\xE9\n"), FileError,
              "line 50002, column 'b': this is not UTF-8");
}

TEST_CASE("tables past the limits are refused, or their text is set aside") {
  CHECK_FAILS(parse_csv(repeated("a,", 1'000'002) + "b\n"), LimitError, "more than 1,000,000 cells");
  CHECK_FAILS(parse_csv("a,b\n1," + std::string(2'000'000, 'x') + "\n"), LimitError,
              "line 2, column 'b': the cell is longer");
  std::string text = "a,b\n";
  for (int i = 0; i < 10'001; ++i) text += detail::join({"1,name", i, "\n"});
  CHECK(parse_csv(text).column(1).kind == ColumnKind::free_text);
}

TEST_CASE("written text stays text") {
  CHECK(csv_cell("=1+1") == "'=1+1");
  CHECK(csv_cell(" @a,\"b\"\x1b") == "\"' @a,\"\"b\"\"?\"");
  CHECK(csv_cell("-1.5") == "-1.5");
}

TEST_CASE("the csv-spectrum cases parse to their JSON" * needs_reference_data()) {
  int cases = 0;
  for (const auto& entry : std::filesystem::directory_iterator(reference_file("csv-spectrum"))) {
    std::filesystem::path path = entry.path();
    if (path.extension() != ".json") continue;
    CAPTURE(path.string());
    const auto expected = nlohmann::json::parse(open_file(path));
    CsvOptions options;
    for (const auto& item : expected[0].items()) options.categorical.push_back(item.key());
    const Table table = read_csv(path.replace_extension(".csv"), options);
    nlohmann::json found;
    for (Index i = 0; i < table.rows(); ++i) {
      for (Index j = 0; j < table.values.cols(); ++j)
        found[static_cast<std::size_t>(i)][table.column(j).name] = table.text(i, j);
    }
    CHECK(found == expected);
    ++cases;
  }
  CHECK(cases == 11);
}

TEST_CASE("a footer is found wherever the blocks of a file end") {
  const std::string footer = "Total,9,9\n,,\nMean,8,8\n\n7,7,7\n6,6,6\n";
  std::string table = "name,a,b\n";
  Index rows = 0;
  for (; table.size() < (1U << 20U) - footer.size() - 8; ++rows) table += "n,1,2\n";
  for (int shift = 0; shift < 10; ++shift, ++rows, table += "n,1,2\n") {
    CHECK(parse_csv(table + footer, {.skip_last = 2, .totals = Totals::skip}).rows() == rows);
    CHECK_FAILS(parse_csv(table + footer, {.skip_last = 2}), FileError, "looks like a total");
  }
  // A spreadsheet saves its formatted rows too, though they are empty.
  table += "Total,9,9\n";
  for (int row = 0; row < 1'000'000; ++row) table += ",,\n";
  CHECK(parse_csv(table, {.totals = Totals::skip}).rows() == rows);
  CHECK(parse_csv(table, {.skip_last = 1'000'001}).rows() == rows);
}

}  // namespace linreg::test
