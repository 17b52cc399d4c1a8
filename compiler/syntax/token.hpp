#pragma once

#include <bitset>
#include <initializer_list>
#include <string_view>

#include "vm/support/id.hpp"

namespace fabula::syntax {

enum class Tok : u8 {
#define FABULA_TOKEN(id, spelling) id,
#include "compiler/syntax/tokens.def"
};

inline constexpr std::string_view kSpellings[] = {
#define FABULA_TOKEN(id, spelling) spelling,
#include "compiler/syntax/tokens.def"
};
inline constexpr std::size_t kTokenKinds = std::size(kSpellings);

constexpr std::string_view spelling(Tok kind) { return kSpellings[static_cast<std::size_t>(kind)]; }
/// Whether it is always written the same way.
constexpr bool isFixed(Tok kind) { return kind > Tok::String; }
constexpr bool isKeyword(Tok kind) { return kind > Tok::OrOr; }
constexpr bool isWord(Tok kind) { return kind == Tok::Name || isKeyword(kind); }

constexpr bool isAnyOf(Tok kind, std::initializer_list<Tok> kinds) {
  for (Tok each : kinds) {
    if (each == kind) return true;
  }
  return false;
}

class TokenSet {
 public:
  void add(Tok kind) { bits_.set(static_cast<std::size_t>(kind)); }
  bool has(Tok kind) const { return bits_[static_cast<std::size_t>(kind)]; }
  void operator|=(const TokenSet& other) { bits_ |= other.bits_; }
  void keep(const TokenSet& other) { bits_ &= other.bits_; }
  void remove(const TokenSet& other) { bits_ &= ~other.bits_; }

 private:
  std::bitset<kTokenKinds> bits_;
};

struct Token {
  u32 begin = 0;
  u32 end = 0;
  Tok kind = Tok::Eof;
  /// Recovery supplied it, so the source doesn't hold its text.
  bool invented : 1 = false;
  /// Recovery had to guess here, so the phrase around it may not be what the author meant.
  bool damaged : 1 = false;
  /// A syntax error was reported at or next to it.
  bool mended : 1 = false;
  /// A lexical error may have garbled it, so a syntax error at it is the same mistake.
  bool garbled : 1 = false;
};

}  // namespace fabula::syntax
