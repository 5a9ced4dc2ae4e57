// The linreg command, run as a user runs it.

#include <doctest/doctest.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace {

using Json = nlohmann::json;

std::string contents(const std::string& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }
void write(const std::string& path, const std::string& text) { std::ofstream(path) << text; }
bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }
doctest::Approx near(double expected, double tolerance = 1e-10) {
  return doctest::Approx(expected).epsilon(tolerance).scale(0);
}

struct Run {
  bool succeeded;
  std::string out = contents("out.txt");
  std::string errors = contents("errors.txt");

  explicit Run(const std::string& arguments, const std::string& before = "")
      : succeeded(std::system((before + " '" LINREG_COMMAND "' " + arguments + " >out.txt 2>errors.txt").c_str()) ==
                  0) {}
};

Json fit(const std::string& arguments, const std::string& before = "") {
  const Run run("fit " + arguments + " --json", before);
  REQUIRE_MESSAGE(run.succeeded, arguments, ": ", run.errors);
  return Json::parse(run.out);
}

void check_refused(const std::string& arguments, const std::string& words) {
  const Run run(arguments);
  INFO(arguments, ": ", run.errors);
  CHECK((!run.succeeded && run.out.empty() && has(run.errors, words)));
}

void check_same_model(const Json& found, const Json& expected) {
  CHECK(found["rows"] == expected["rows"]);
  CHECK(found["coefficients"].size() == expected["coefficients"].size());
  for (const char* key : {"intercept", "r2", "rmse"})
    CHECK(std::abs(found[key].get<double>() - expected[key].get<double>()) < 1e-8);
  for (const auto& [name, value] : expected["coefficients"].items())
    CHECK(std::abs(found["coefficients"].at(name).get<double>() - value.get<double>()) < 1e-8);
}

const char* reference_folder() { return std::getenv("LINREG_REFERENCE_DATA"); }
std::string published(const std::string& name) {
  return "'" + std::string(reference_folder() == nullptr ? "" : reference_folder()) + "/tables/" + name + "'";
}

}  // namespace

TEST_CASE("published tables fit as they are, and agree with R 4.5's lm" *
          doctest::skip(reference_folder() == nullptr)) {
  struct Case {
    std::string file, flags, last_term;
    int rows;
    double intercept, last, r2, last_error;
  };
  for (const Case& known : std::vector<Case>{
           {"Advertising.csv", "Sales", "Newspaper", 200, 2.938889369459, -0.001037493042476, 0.897210638179,
            0.005871009647086},
           {"Auto.csv", "mpg", "origin", 392, -17.21843462202, 1.426140495423, 0.8214780764811, 0.2781360923898},
           {"Concrete_Data.csv", "x9", "x8", 1030, -23.3312135849, 0.1142220682894, 0.6155198704143, 0.005427147914738},
           {"diabetes.data", "Y", "S6", 442, -334.5671385188, 0.2801169893215, 0.5177484222203, 0.2733139503594},
           {"diamonds.csv", "price", "z", 53940, 2184.477350409, -50.11889092619, 0.9197914950936, 33.48630143526},
           {"engel.csv", "foodexp", "income", 235, 147.4753885237, 0.4851784236769, 0.8303645671059, 0.01436638166308},
           {"housing.csv", "median_house_value", "ocean_proximity=NEAR OCEAN", 20433, -2269954.116133, 4278.134324364,
            0.6464638320299, 1569.525410639},
           {"prostate.data", "lpsa", "train", 97, 0.1773056592789, 0.00410417026341, 0.6633920252787, 0.1627720492869},
           {"stackloss.csv", "stackloss", "ACIDCONC", 21, -39.91967442012, -0.1521225191487, 0.9135769044607,
            0.1562940432486},
           {"winequality-red.csv", "quality", "alcohol", 1599, 21.96520844945, 0.2761976992269, 0.3605517030387,
            0.02648358618333},
           {"diamonds.csv", "'log(price)' --features 'log(carat),cut,depth*table' --se hc3", "depth*table", 53940,
            8.552325140273, -9.327990613949e-05, 0.9372001347142, 1.132963809702e-05},
           {"diamonds.csv", "price --features 'carat,cut,carat*cut'", "carat*cut=Very Good", 53940, -1839.073675483,
            2011.476858347, 0.8590644663915, 78.15566667507},
           {"diamonds.csv", "price --features 'carat*cut'", "carat*cut=Very Good", 53940, -2344.733646307,
            7867.696484459, 0.8589259332003, 18.9469827324}}) {
    CAPTURE(known.file);
    const Json found = fit(published(known.file) + " --target " + known.flags);
    CHECK(found["rows"] == known.rows);
    CHECK(found["intercept"].get<double>() == near(known.intercept));
    CHECK(found["coefficients"][known.last_term].get<double>() == near(known.last));
    CHECK(found["r2"].get<double>() == near(known.r2));
    CHECK(found["standard_errors"][known.last_term].get<double>() == near(known.last_error));
  }
  CHECK(fit(published("gasoline.csv") + " --target octane --model lasso")["r2"] > 0.97);

  fit(published("diamonds.csv") + " --target 'log(price)' --features 'log(carat),cut,depth*table' --save model.json");
  const Run run("predict model.json - --interval prediction",
                "printf 'table,cut,DEPTH,carat\\n55,Ideal,61.5,0.23\\n' |");
  CHECK(has(run.out, "predicted_log(price),lower,upper\n6.0295857727"));
  CHECK((has(run.out, ",5.531161389") && has(run.out, ",6.528010155")));
  CHECK(has(run.errors, "on the scale of log(price)"));
}

TEST_CASE("a long file streams to the model that it gives in memory, though a level comes late") {
  std::mt19937_64 engine(1);
  const auto digit = [&](unsigned bound) { return static_cast<int>(engine() % bound); };
  std::ofstream file("long.csv");
  file << "id,x,group,w,y,remark\n";
  for (int i = 0; i < 250'000; ++i) {
    const int x = digit(1000);
    const int group = i > 240'000 && digit(2) == 0 ? 0 : 1 + digit(3);
    file << i << ',' << (i % 97 == 0 ? "" : std::to_string(x)) << ",level " << "abcd"[group] << ',' << digit(3) << ','
         << x * (1 + group) + digit(500) << ",note " << i << '\n';
  }
  file.close();
  for (const std::string flags :
       {"", "--degree 2 --test-share 0.2", "--model lasso --degree 2", "--model ridge --impute --no-intercept"}) {
    CAPTURE(flags);
    const Json streamed = fit("long.csv --target y --weights w " + flags);
    check_same_model(streamed,
                     fit("long.csv --target y --weights w --report long.html " + flags));  // A report keeps the rows.
    check_same_model(streamed, fit("- --target y --weights w " + flags, "cat long.csv |"));
    CHECK(streamed["left_out"].size() == 2);
    CHECK(std::filesystem::file_size("long.html") < 200'000);
  }
  CHECK(fit("long.csv --target y --impute --test-share 0.1")["test"]["rows"] == 25'000);
}

TEST_CASE("every model finds an exact line") {
  write("line.csv", "x,y\n1,3\n2,5\n3,7\n4,9\n5,11\n6,13\n");
  for (const std::string model : {"ols", "ridge --alpha 0", "lasso --alpha 0", "elastic-net --alpha 0", "huber",
                                  "quantile", "svr", "descent", "recursive"}) {
    const Json found = fit("line.csv --target y --report line.html --model " + model);
    CHECK_MESSAGE(found["coefficients"]["x"].get<double>() == near(2, 1e-6), model);
    CHECK(found["perfect_fit"] == true);
  }
  write("groups.csv", "g,x,y\na,1,3\nb,1,1\na,2,5\nb,2,0\n");
  CHECK(Run("fit groups.csv --target y --by g").out == "g,rows,(Intercept),x\na,2,1,2\nb,2,2,-1\n");
  CHECK(has(Run("fit groups.csv --target y --by g --model rolling").out, "b,3,NA,NA\na,4,1,2\n"));
}

TEST_CASE("predict writes one row for each, and says why one has no value") {
  write("train.csv", "code,x,y\n1,1,3\n1,2,5\n2,1,13\n2,2,15\n2,3,17\n");
  fit("train.csv --target y --categorical code --save model.json");
  write("new.csv", "X;note;code\n4;a;2.0\n;b;1\n;;\n4;d;3\n0,5;e;1\n");
  const Run run("predict model.json new.csv --keep note");
  CHECK(run.out == "note,predicted_y\na,19\nb,NA\n,NA\nd,NA\ne,2\n");
  CHECK(has(run.errors, "NA in 3 rows; the first is line 3: column 'x' has no value"));
  check_refused("predict model.json line.csv", "no column is named 'code'");
  check_refused("predict model.json new.csv -o new.csv", "would be overwritten");
  check_refused("predict train.csv new.csv", "not a model file");
}

TEST_CASE("predict remembers how the fit's file was written") {
  write("train.csv", "x;y\n1,5;3\n-200;0\n2;4\n1.000,0;2000\n");
  fit("train.csv --target y --na -200 --save model.json");
  CHECK(Run("predict model.json -", "printf 'x\\n2,5\\n\\n-200\\n3\\n' |").out == "predicted_y\n5\nNA\nNA\n6\n");
  write("new.csv", "x\n1.200\n");
  check_refused("predict model.json new.csv", "--decimal");
  write("train.csv", "day,y\n20.01.2025,20\n25.01.2025,25\n");
  fit("train.csv --target y --save model.json");
  CHECK(Run("predict model.json -", "printf 'day\\n03.02.2025\\n' |").out == "predicted_y\n34\n");
}

TEST_CASE("labels that a double cannot tell apart stay apart") {
  write("ids.csv", "id,y\n1234567890123456701,1\n1234567890123456702,2\n,3\n");
  CHECK(Run("fit ids.csv --target y --by id").out ==
        "id,rows,(Intercept)\n1234567890123456701,1,1\n1234567890123456702,1,2\n");
}

TEST_CASE("users' text stays text") {
  write("odd.csv",
        "\"<script>a</script>\",\"=g\x1b[2J\",y\n1,\"=cmd|\"\"<b>\",2\n2,\"=cmd|\"\"<b>\",3\n4,\"<img "
        "src=x>\",1\n3,\"<img src=x>\",7\n5,\"<img src=x>\",4\n");
  for (const std::string model : {"ols", "lasso"}) {
    const Run run("fit odd.csv --target y --report odd.html --save model.json --model " + model);
    const std::string page = contents("odd.html");
    CHECK((run.succeeded && !has(run.out + page, "\x1b")));
    CHECK((has(page, "&#60;") && !has(page, "<script") && !has(page, "<img") && !has(page, "<b>")));
  }
  CHECK(
      Run("predict model.json odd.csv --keep '=g\x1b[2J'").out.starts_with("'=g?[2J,predicted_y\n\"'=cmd|\"\"<b>\","));
  CHECK(!has(Run("fit odd.csv --target z").errors, "\x1b"));
}

TEST_CASE("a mistake gets a message and a failing status") {
  write("bad.csv", "size,price,town\n1,2,a\n0,3,b\n2,-1,a\n");
  check_refused("fit bad.csv --target prize", "the nearest is 'price'");
  check_refused("fit absent.csv --target price", "absent.csv: cannot open");
  check_refused("fit bad.csv --target price --features 'log(size)'", "line 3: 'log(size)' is not a finite number");
  check_refused("fit bad.csv --target size --weights price", "line 4, column 'price': the weight is -1");
  check_refused("fit bad.csv --target town", "column 'town' holds text");
  check_refused("fit bad.csv --target price --alpha 1", "--alpha is for --model ridge");
  check_refused("fit bad.csv --target price --save bad.csv", "would be overwritten");
  check_refused("fit bad.csv", "--target is required");
  CHECK(has(Run("fit --help").out, "Examples:"));
}
