// linreg predict: a row of CSV for each row of a table.

#include <iostream>
#include <optional>
#include <string>

#include "input.hpp"
#include "linreg/io/json.hpp"

namespace cli {
namespace {

/// Returns the header's cells for the columns that are copied.
Names choose_columns(const TableModel& model, const PredictOptions& options, Input& input) {
  CsvReader& reader = input.reader();
  for (const auto& [column, fill] : model.variables()) reader.choose(reader.names().index_of(column.name), column.kind);
  if (model.variables().empty()) reader.choose(0, ColumnKind::free_text);
  Names kept;
  for (const Index j : input.columns_in(options.keep)) {
    if (reader.copy(j) == std::ssize(kept)) kept.push_back(reader.names()[j]);
  }
  return kept;
}

Intervals predict(const TableModel& model, const PredictOptions& options, const Table& batch) {
  if (options.interval.empty()) return {model.predict(batch), {}, {}};
  return options.interval == "prediction" ? model.prediction_band(batch, options.level)
                                          : model.confidence_band(batch, options.level);
}

void write_rows(std::ostream& out, const Names& copies, const Intervals& values) {
  const Index n = values.fit.size();
  const Index width = std::ssize(copies) / n;
  Names parts(static_cast<std::size_t>(detail::task_count(16 * n, n)));
  detail::parallel_for(std::ssize(parts), [&](Index part) {
    std::string text;
    const detail::Span rows = detail::Span{0, n}.piece(part, std::ssize(parts));
    for (Index i = rows.first; i < rows.end; ++i) {
      for (Index k = 0; k < width; ++k) text.append(csv_cell(detail::name_at(copies, i * width + k))).append(",");
      text += csv_cell(values.fit(i));
      if (values.lower.size() > 0)
        text.append(",").append(csv_cell(values.lower(i))).append(",").append(csv_cell(values.upper(i)));
      text += '\n';
    }
    parts[static_cast<std::size_t>(part)] = std::move(text);
  });
  for (const std::string& text : parts) out << text;
}

}  // namespace

void run_predict(const PredictOptions& options) {
  const TableModel model = load_model(options.model);
  CsvOptions csv = options.csv;
  csv.keep_empty_rows = true;
  if (csv.dates == DateOrder::unknown) csv.dates = model.habits().dates;
  csv.comma_likely = model.habits().decimal_commas;
  for (const std::string& word : model.habits().na) csv.na.push_back(word);
  for (const Variable& variable : model.variables()) csv.columns.push_back(variable.column.name);
  Input input(options.file, csv);
  std::string header;
  for (const std::string& name : choose_columns(model, options, input)) header += csv_cell(name) + ",";
  const std::string target = to_string(model.target());
  header += csv_cell("predicted_" + target) + (options.interval.empty() ? "\n" : ",lower,upper\n");

  std::optional<OutputFile> file;
  std::ostream& out = options.output.empty() ? std::cout : file.emplace(options.output).stream();
  std::int64_t missed = 0;
  std::string first_miss;
  for (Table batch; input.next(batch) && out;) {
    const Intervals values = predict(model, options, batch);
    out << std::exchange(header, "");
    write_rows(out, input.reader().copies(), values);
    for (Index i = 0; const std::int64_t line : batch.lines) {
      if (detail::is_nan(values.fit(i)) && missed++ == 0)
        first_miss = join({"line ", line, ": ", model.explain(batch, i)});
      ++i;
    }
  }
  out << header;
  if (file) file->commit();

  if (missed > 0)
    std::cerr << "linreg: the prediction is NA in " << count_of(missed, "row") << "; the first is " << first_miss
              << '\n';
  if (model.target().size() == 1 && model.target()[0].function != Function::none) {
    std::cerr << "linreg: predictions are on the scale of " << printable(target) << "; "
              << (model.target()[0].function == Function::log ? "take exp of" : "square") << " them for a typical "
              << printable(model.target()[0].column) << '\n';
  }
}

}  // namespace cli
