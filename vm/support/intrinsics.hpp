#pragma once

#include <cstring>
#include <limits>

#include "vm/support/id.hpp"

// The runtime's one home for GCC's and Clang's extensions. Other compilers, such as MSVC, get standard C++ with the
// same results, as does a build that defines FABULA_STANDARD_CPP. Attributes such as [[gnu::noinline]] need no such
// care: the standard has a compiler pass over those that it doesn't know.
#if defined(__GNUC__) && !defined(FABULA_STANDARD_CPP)
#define FABULA_GNU_EXTENSIONS
#define FABULA_LIKELY(condition) __builtin_expect(condition, 1)
/// Makes an alias a vector of so many bytes. Without the extensions it stays a single number.
#define FABULA_VECTOR(bytes) [[gnu::vector_size(bytes)]]
#else
#define FABULA_LIKELY(condition) (condition)
#define FABULA_VECTOR(bytes)
#endif

namespace fabula {

namespace standard {

/// These three are false if the result overflows, and it has then wrapped around.
inline bool addInts(i64 left, i64 right, i64& result) {
  result = static_cast<i64>(static_cast<u64>(left) + static_cast<u64>(right));
  return ((left ^ result) & (right ^ result)) >= 0;
}

inline bool subtractInts(i64 left, i64 right, i64& result) {
  result = static_cast<i64>(static_cast<u64>(left) - static_cast<u64>(right));
  return ((left ^ right) & (left ^ result)) >= 0;
}

inline bool multiplyInts(i64 left, i64 right, i64& result) {
  result = static_cast<i64>(static_cast<u64>(left) * static_cast<u64>(right));
  if (left == static_cast<i32>(left) && right == static_cast<i32>(right)) return true;
  return left == -1 ? right != std::numeric_limits<i64>::min() : left == 0 || result / left == right;
}

/// The upper half of the whole product.
inline u64 highProduct(u64 left, u64 right) {
  constexpr u64 kLow = 0xFFFFFFFF;
  const u64 first = (left >> 32) * (right & kLow) + ((left & kLow) * (right & kLow) >> 32);
  const u64 second = (left & kLow) * (right >> 32) + (first & kLow);
  return (left >> 32) * (right >> 32) + (first >> 32) + (second >> 32);
}

}  // namespace standard

#ifdef FABULA_GNU_EXTENSIONS
inline bool addInts(i64 left, i64 right, i64& result) { return !__builtin_add_overflow(left, right, &result); }
inline bool subtractInts(i64 left, i64 right, i64& result) { return !__builtin_sub_overflow(left, right, &result); }
inline bool multiplyInts(i64 left, i64 right, i64& result) { return !__builtin_mul_overflow(left, right, &result); }
inline void prefetch(const void* address) { __builtin_prefetch(address); }
#else
using standard::addInts, standard::subtractInts, standard::multiplyInts;
inline void prefetch(const void*) {}
#endif

#if defined(FABULA_GNU_EXTENSIONS) && defined(__SIZEOF_INT128__)
inline u64 highProduct(u64 left, u64 right) {
  __extension__ using Whole = unsigned __int128;
  return static_cast<u64>(Whole{left} * right >> 64);
}
#else
using standard::highProduct;
#endif

/// With one instruction, where there is one for that.
inline void storeTogether(void* to, u64 first, u64 second) {
#ifdef FABULA_GNU_EXTENSIONS
  using Pair FABULA_VECTOR(16) = u64;
#else
  using Pair = u64[2];
#endif
  const Pair pair{first, second};
  std::memcpy(to, &pair, sizeof pair);
}

}  // namespace fabula
