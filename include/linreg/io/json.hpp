#pragma once

// Model files, on nlohmann/json. Every number loads bit for bit as it was saved.

#include <filesystem>
#include <istream>
#include <ostream>
#include <string_view>

#include "linreg/io/files.hpp"
#include "linreg/io/json_models.hpp"
#include "linreg/io/json_steps.hpp"

namespace linreg {

/// The version that is written. Every version up to it is read.
inline constexpr int model_format_version = 1;

/// Writes a TableModel, a LinearModel or one of its kin, a fitted pipeline or step, or Moments.
template <class Model>
void save_model(std::ostream& out, const Model& model) {
  detail::JsonOut document{{"format", "linreg"}, {"version", model_format_version}};
  document.update(detail::Stored<Model>::write(model));
  try {
    out << document.dump(1) << '\n';
  } catch (const nlohmann::json::type_error&) {
    detail::fail<DataError>("save_model", "a name or level is not UTF-8 text");
  }
}

/// If this throws, a file that was there is left whole.
template <class Model>
void save_model(const std::filesystem::path& path, const Model& model) {
  OutputFile file(path);
  save_model(file.stream(), model);
  file.commit();
}

/// Reads what was saved from a `Model`. Errors begin with `source`.
template <class Model = TableModel>
[[nodiscard]] Model load_model(std::istream& in, std::string_view source = "load_model") {
  const auto refuse = [&](const std::exception& error) {
    const std::string_view cause = error.what();
    const std::size_t code = cause.starts_with("[json.") ? cause.find(' ') + 1 : 0;
    const std::string_view told = cause.substr(code, cause.find("; last read") - code);
    return FileError(detail::join(
        {printable(source),
         ": this is not a model file of the kind wanted, or it is damaged: ", printable(told.substr(0, 300))}));
  };
  Index version = 0;
  try {
    const auto parsed = nlohmann::json::parse(in);
    const detail::JsonIn document(parsed);
    document["format"].expect("linreg");
    version = document["version"].whole(1, 1e9);
    if (version <= model_format_version) return detail::Stored<Model>::read(document);
  } catch (const nlohmann::json::exception& error) {
    detail::raise(refuse(error));
  } catch (const Error& error) {
    detail::raise(refuse(error));
  }
  detail::fail<FileError>(printable(source), "the file has format version ", version,
                          ", and this linreg reads up to version ", model_format_version, "; upgrade linreg");
}

template <class Model = TableModel>
[[nodiscard]] Model load_model(const std::filesystem::path& path) {
  std::ifstream file = open_file(path);
  return load_model<Model>(file, path.string());
}

}  // namespace linreg
