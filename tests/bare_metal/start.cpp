// What a Cortex-M4 needs before the C library starts: a stack, a place to begin, and its floating-point unit.

#include <cstdint>

extern "C" void _start();  // NOLINT(*-reserved-identifier)

namespace {

void reset() {
  constexpr std::uintptr_t coprocessor_access = 0xE000ED88;
  *reinterpret_cast<volatile std::uint32_t*>(coprocessor_access) = 0xFU << 20U;  // NOLINT(*-int-to-ptr)
  _start();
}

}  // namespace

struct Vectors {
  std::uintptr_t stack;
  void (*entry)();
};
extern "C" [[gnu::section(".vectors")]] const Vectors vectors{0x20010000, reset};
