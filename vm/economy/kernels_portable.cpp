#include <bit>
#include <cmath>
#include <cstring>

#include "vm/economy/kernels.hpp"
#include "vm/support/intrinsics.hpp"

namespace fabula::economy {
namespace {

// SSE2 and NEON are this wide. Elsewhere the compiler makes it two scalars.
using Lanes FABULA_VECTOR(16) = double;
constexpr u32 kWidth = sizeof(Lanes) / sizeof(double);
#include "vm/economy/kernels.inc"

}  // namespace

const Kernels& portableKernels() { return kKernels; }

}  // namespace fabula::economy
