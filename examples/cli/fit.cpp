// linreg fit: from a table to a summary, a model file and a report.

#include <iostream>
#include <optional>

#include "linreg/io/json.hpp"
#include "many_fits.hpp"
#include "report.hpp"

namespace cli {
namespace {

Estimate estimate_with_progress(const FitOptions& options, const Training& data) {
  Meter meter("Fitting");
  const Progress progress = [&](Index done, Index total) {
    meter.show(done, total);
    return true;
  };
  return data.stream ? estimate(options, *data.stream, progress) : estimate(options, data.fitted, progress);
}

TableModel model_of(const Findings& findings, const CsvReader& reader) {
  std::optional<Uncertainty> uncertainty;
  if (findings.summary && findings.summary->degrees_of_freedom() > 0) uncertainty = Uncertainty::of(*findings.summary);
  return {findings.data->roles.target, findings.data->variables,
          findings.data->terms,        findings.fit.model,
          std::move(uncertainty),      {findings.options->csv.na, reader.has_decimal_commas(), reader.date_order()}};
}

}  // namespace

void run_fit(const FitOptions& options) {
  // Opened first, so that a wrong path does not cost a long fit.
  std::optional<OutputFile> saved;
  std::optional<OutputFile> report;
  if (!options.save.empty()) saved.emplace(options.save);
  if (!options.report.empty()) report.emplace(options.report);

  Input input(options.file, options.csv);
  const Training data(options, input);
  if (options.many_fits()) {
    write_many_fits(std::cout, options, data);
    return;
  }
  const Findings findings(options, data, estimate_with_progress(options, data), input);

  if (saved) {
    save_model(saved->stream(), model_of(findings, input.reader()));
    saved->commit();
  }
  if (report) {
    Report(report->stream(), findings).write();
    report->commit();
  }
  options.json ? print_json(std::cout, findings) : print_text(std::cout, findings);
}

}  // namespace cli
