#pragma once

#include <map>

#include "cli/debugger/session.hpp"

namespace fabula::cli {

/// What an editor can unfold of a stopped game, by number. The numbers last until the game runs, and none is used
/// twice.
class Variables {
 public:
  using Frame = std::optional<debug::Call>;

  struct Row {
    std::string name, value, type;
    std::string expression;   ///< That names it in `frame`; empty if none does.
    Frame frame;              ///< None for a global, which a frame's namesake mustn't hide.
    u32 children = 0;         ///< Their number here, or 0.
    std::size_t indexed = 0;  ///< How many there are, if they are to be fetched by the page.
  };

  void clear();
  /// The game has been changed, so values are to be read again.
  void refresh() { ++version_; }

  u32 addLocals(const debug::Call& call) { return add({.kind = Scope::Kind::Locals, .frame = call}); }
  u32 addGlobals() { return add({.kind = Scope::Kind::Globals}); }
  /// With `whole`, a long value isn't cut short.
  Row evaluate(Session& session, const std::string& expression, const Frame& frame, bool whole = false);

  // These throw DebugError for a number that isn't current.

  bool isIndexed(Session& session, u32 number) { return countIndexed(read(session, number).named.value) > 0; }
  /// All from `start` on, if `count` is 0.
  std::vector<Row> rows(Session& session, u32 number, std::size_t start, std::size_t count);
  Row rowNamed(Session& session, u32 number, const std::string& name);

 private:
  struct Scope {
    enum class Kind : u8 { Locals, Globals, Result, Child };
    Kind kind;
    Frame frame;
    std::string expression;
    u32 parent = 0;
    std::size_t index = 0;  ///< Among the parent's children.
    u64 version = 0;        ///< When the next two were read.
    debug::Named named;
    std::vector<debug::Named> members;  ///< The children that `named` doesn't hold.
    std::map<std::size_t, u32> unfolded;
  };

  static std::size_t countIndexed(const Value& value);
  static std::size_t countChildren(const Scope& scope);
  static debug::Named childOf(const Module& module, const Scope& scope, std::size_t index);
  static Row rowOf(const Module& module, const debug::Named& named, Frame frame, std::string expression);

  u32 add(Scope scope);
  Scope& read(Session& session, u32 number);
  Row childRow(Session& session, u32 number, std::size_t index);

  std::deque<Scope> scopes_;
  u32 first_ = 1;
  u64 version_ = 1;
};

}  // namespace fabula::cli
