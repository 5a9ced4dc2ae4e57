#include "linreg/io/json.hpp"

#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "linreg/estimators/ridge.hpp"

namespace {

using namespace linreg;

/// Whatever loads must be usable, and must save again.
template <class Model>
void try_loading(const std::string& text, const auto& use) {
  try {
    std::stringstream stream(text);
    const auto model = load_model<Model>(stream);
    save_model(stream, model);
    use(model);
  } catch (const Error& error) {
    if (printable(error.what()) != error.what()) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(bytes), size);
  using Fitted = FittedPipeline<double, LinearModel<double>, FittedImputer, FittedOnColumns<Log>,
                                FittedOnColumns<FittedOneHotEncoder>, Scaler, Monomials>;
  if (text.find("pipeline") != std::string::npos) {
    try_loading<Fitted>(text, [](const Fitted& fitted) { return fitted.predict_one({1, 7}); });
  } else if (text.find("moments") != std::string::npos) {
    try_loading<Moments<double>>(text, [](Moments<double> seen) {
      seen.merge(seen);
      return Ridge{0}.fit(seen);
    });
  } else {
    try_loading<TableModel>(text, [](const TableModel& model) {
      Table table{{}, Table::Values::Zero(1, std::ssize(model.variables()))};
      for (const Variable& variable : model.variables()) table.columns.push_back(variable.column);
      static_cast<void>(model.explain(table, 0));
      return model.prediction_band(table);
    });
  }
  return 0;
}
