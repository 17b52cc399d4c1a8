#include <bit>
#include <cmath>
#include <cstring>

#include "vm/economy/kernels.hpp"
#include "vm/support/intrinsics.hpp"

namespace fabula::economy {

#if defined(FABULA_GNU_EXTENSIONS) && defined(__x86_64__)

// Not a flag for the whole file, which would also apply to inline functions that it shares with others.
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2")
#endif

namespace {
constexpr u32 kWidth = 4;
#include "vm/economy/kernels.inc"
}  // namespace

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

const Kernels* avx2Kernels() { return __builtin_cpu_supports("avx2") ? &kKernels : nullptr; }

#else

const Kernels* avx2Kernels() { return nullptr; }

#endif

}  // namespace fabula::economy
