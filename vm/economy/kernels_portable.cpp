#include <cstring>

#include "vm/economy/kernels.hpp"

namespace fabula::economy {
namespace {

// SSE2 and NEON are this wide. Elsewhere the compiler makes it two scalars.
constexpr u32 kWidth = 2;
#include "vm/economy/kernels.inc"

}  // namespace

const Kernels& portableKernels() { return kKernels; }

}  // namespace fabula::economy
