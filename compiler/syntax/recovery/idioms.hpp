#pragma once

#include <string_view>

#include "compiler/syntax/recovery/scene.hpp"

namespace fabula::syntax {

/// A mistake that authors are known to make, mostly a habit from another language.
struct Idiom {
  /// Any of A, C, S and R.
  std::string_view languages;
  /// Words and signs apart by spaces, in which `a|b` is either, N a name, S a string, V a value and _ anything. It may
  /// start with a place: `^` where a statement or declaration may start, `$` at the top level, `@` directly within a
  /// state. The message points at what is between « and ».
  std::string_view pattern;
  std::string_view message;
  std::string_view suggestion;
  /// What takes the place of the marked part, if that is all it needs.
  std::string_view rewrite;
};

/// The rewrite that leaves nothing.
inline constexpr std::string_view kRemove = " ";

/// The idioms that could explain the scene's error. Where one has no rewrite, the edit only marks its place.
std::vector<Edit> matchIdioms(const Scene& scene);

}  // namespace fabula::syntax
