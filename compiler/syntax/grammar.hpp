#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "compiler/syntax/tree.hpp"
#include "vm/bytecode/ids.hpp"

namespace fabula::syntax {

/// A whole file, or one expression that stands alone.
enum class Entry : u8 { File, Expression };

/// Rules may be entered this deep, which leaves room for statements and expressions that are both at the nesting limit.
inline constexpr u32 kMaxRuleDepth = 3000;

/// No choice of the parser's depends on more tokens than this.
inline constexpr u32 kMaxLookahead = 4;

/// A grammar as a transition network, in which the order of edges is the order of preference.
struct Network {
  struct State {
    /// Where `tokens` lead. A state that takes tokens has no other edges.
    u32 next = kNone;
    TokenSet tokens;
    /// The start of the rule that is called before going on to `next`.
    u32 callee = kNone;
    /// A state without any edge ends its rule.
    std::vector<u32> branches;
  };

  std::vector<State> states;
  u32 starts[2] = {};  // by Entry
  /// What the rule `name` takes.
  TokenSet names;
};

/// One thread's parser. It keeps what it has learnt of the grammar from file to file.
class Parser {
 public:
  using Sink = std::function<void(const Node&)>;

  virtual ~Parser() = default;
  /// Hands each top-level node to `sink`, and frees it. Gives the index of the token that stopped it, if one did.
  std::optional<u32> parse(std::span<const Token> tokens, Entry entry, const Sink& sink) {
    return parseFrom(0, tokens, entry, sink);
  }
  virtual std::optional<u32> parseFrom(u32 first, std::span<const Token> tokens, Entry entry, const Sink& sink) = 0;
  /// For a sink that has had enough: it gets no further node, and the result means nothing.
  virtual void halt() = 0;
};

/// What ANTLR generated for one language. It is set up on first use, and shared by all threads.
class Grammar {
 public:
  static const Grammar& of(Language language);

  virtual ~Grammar() = default;
  /// The longest token that starts at `offset`, which is before the text's end.
  virtual Token scan(std::string_view text, u32 offset) const = 0;
  virtual std::unique_ptr<Parser> newParser() const = 0;
  virtual Network network() const = 0;
};

}  // namespace fabula::syntax
