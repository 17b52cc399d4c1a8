#pragma once

#include "cli/assist/phrase.hpp"
#include "cli/assist/snapshot.hpp"
#include "cli/assist/words.hpp"

namespace fabula::assist {

/// The owner's own, then those that it inherits. A state's variables count as its class's.
std::vector<SymbolId> membersOf(const Index& index, SymbolId owner);
/// In any letter case. Without a kind, anything but a state or an event.
SymbolId memberNamed(const Index& index, SymbolId owner, std::string_view name, std::optional<Kind> kind = {});

/// What a run of names, members and indexes stands for.
struct Meaning {
  SymbolId symbol;  ///< Of its last name.
  TypeId type;
  SymbolId owner;  ///< Whose members may follow.
};

/// Looks names up in text that the checker hasn't seen: a line of play, or what is being typed.
class Scope {
 public:
  /// A play's is the same everywhere.
  Scope(const Snapshot& game, SourceId file, u32 offset);

  const Snapshot& game;
  const Language language;
  const bool plays;

  /// Of this kind, around the place.
  SymbolId enclosing(Kind kind) const;
  /// False also within a routine that couldn't be read.
  bool isInBody() const { return inner_ && game.index[inner_].kind != Kind::Class; }
  /// Locals, then members, the nearest first.
  const std::vector<SymbolId>& nearby() const { return nearby_; }
  /// Whether code here can name it as a value or a routine, without an owner.
  bool sees(const Symbol& symbol) const;

  /// Of what ends with this token. A thing or a room that is `wanted` wins over its namesakes.
  Meaning meaningOf(const Phrase& phrase, u32 last, TypeId wanted = {}) const;
  /// The types that an argument may have, as far as they are known.
  std::vector<TypeId> wantedBy(const Phrase& phrase, Phrase::Call call) const;
  /// Whether the argument names a script.
  bool wantsScript(const Phrase& phrase, Phrase::Call call) const;
  /// The overloads, unless the game has a routine of that name.
  std::vector<const BuiltinInfo*> builtinsAt(const Phrase& phrase, u32 callee) const;

 private:
  void addLocals(SourceId file, u32 offset);
  void addRuleFields(SourceId file, u32 offset);
  Meaning ofName(std::string_view name, TypeId wanted, bool called) const;
  Meaning ofSymbol(SymbolId id) const;
  Meaning ofType(TypeId type) const;

  SymbolId inner_;
  SymbolId self_;
  std::vector<SymbolId> nearby_;
};

}  // namespace fabula::assist
