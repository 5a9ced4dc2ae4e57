#include "linreg/io/csv.hpp"

#include <cstdint>
#include <cstdlib>

/// Any bytes give a consistent table or an Error. The first picks the options.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace linreg;
  if (size == 0) return 0;
  const auto bit = [&](unsigned k) { return (bytes[0] >> k & 1U) != 0; };
  CsvOptions options{.keep_empty_rows = bit(0)};
  if (bit(1)) options.header = bit(2);
  if (bit(3)) options.skip = 1;
  if (bit(4)) options.na = {"-200"};
  if (bit(5)) options.totals = Totals::skip;
  if (bit(6) && bit(2)) options.categorical = {"a"};
  std::string text(reinterpret_cast<const char*>(bytes) + 1, size - 1);
  // Now and then, long enough to be cut into stretches.
  while (bytes[0] == 0x80 && size % 64 == 0 && text.size() < 100'000) text += text;
  try {
    const Table table = parse_csv(text, options);
    if (std::ssize(table.lines) != table.rows() || std::ssize(table.columns) != table.values.cols()) std::abort();
    for (Index k = 0; k < table.values.size(); ++k) {
      if (!detail::is_utf8(table.text(k % table.rows(), k / table.rows()))) std::abort();
    }
  } catch (const Error& error) {
    if (printable(error.what()) != error.what()) std::abort();
  }
  return 0;
}
