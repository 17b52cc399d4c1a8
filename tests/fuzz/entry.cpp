#include <cstddef>
#include <cstdint>

#include "targets.hpp"

// NOLINTNEXTLINE: libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fabula::fuzz::target(FABULA_FUZZ_TARGET).run({reinterpret_cast<const char*>(data), size});
  return 0;
}
