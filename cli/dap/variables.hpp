#pragma once

#include "cli/debugger/session.hpp"

namespace fabula::cli {

/// What an editor can unfold of a stopped game, by number. The numbers last until the game runs or changes.
class Variables {
 public:
  struct Row {
    std::string name, value, type;
    std::string expression;    ///< That names it in its frame; empty if none does.
    std::size_t children = 0;  ///< Their number here, or 0.
  };
  struct Scope {
    enum class Kind : u8 { Locals, Globals, Value };
    Kind kind = Kind::Value;
    std::optional<debug::Call> call;
    debug::Named named;  ///< For a Value: its name is its expression.
  };

  void clear() { scopes_.clear(); }
  std::size_t add(Scope scope);
  /// Throws DebugError for a number that isn't current.
  const Scope& scope(std::size_t number) const;
  std::vector<Row> rows(Session& session, std::size_t number);
  Row rowOf(const Session& session, debug::Named named, std::string expression, const std::optional<debug::Call>& call);

 private:
  std::vector<Scope> scopes_;
};

}  // namespace fabula::cli
