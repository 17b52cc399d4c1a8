#pragma once

#include <array>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "compiler/source/span.hpp"

namespace fabula::check {

/// Each is one set of names across the whole game.
enum class Space : u8 {
  Value,  ///< Globals, constants, routines and the members of enums.
  Type,   ///< Enums and records.
  Class,
  Message,
  Verb,
  Room,
  Thing,
  Script,
  Ending,  ///< And `never`s.
  ReaType,
  ReaAction,
  ReaEntity,  ///< Named in WORLD. The index is the ReaTypeId.
};
inline constexpr std::size_t kSpaces = 12;

/// Where a FIRE gives an event arguments, the handlers that take none have a message of their own, by this name.
inline std::string withoutParameters(std::string_view message) { return std::string(message) + "()"; }

struct Symbol {
  /// Says what `index` is among values and a class's members. In every other space it is a Row of that space's table.
  enum class Kind : u8 { Row, Global, Function, EnumMember, Field, Method };

  Kind kind = Kind::Row;
  u32 index = kNone;
  u32 ordinal = 0;  ///< Of an EnumMember, whose index is its TypeId.
};

/// One set of names, to be searched exactly or without regard to letter case.
class NameTable {
 public:
  struct Entry {
    std::string name;
    Symbol symbol;
    Span span;  ///< Nowhere if it was read from a module.
    bool caseless = false;
    bool library = false;
    mutable bool disputed = false;  ///< It was declared twice, so a use may mean either.
  };
  /// With a `rival`, several names differ from the wanted one in letter case alone.
  struct Match {
    const Entry* entry = nullptr;
    const Entry* rival = nullptr;

    explicit operator bool() const { return entry != nullptr; }
    const Symbol* operator->() const { return &entry->symbol; }
  };

  NameTable() = default;
  NameTable(NameTable&&) = default;
  NameTable& operator=(NameTable&&) = default;

  /// Adds the name, or else gives the earlier one that it clashes with: the same spelling or, if both are caseless,
  /// the same but for letter case.
  const Entry* add(Entry entry);
  /// The exact spelling wins.
  Match find(std::string_view name, bool ignoreCase) const;
  const std::list<Entry>& entries() const { return entries_; }

 private:
  /// The entries that differ from a name in letter case at most.
  struct Spellings {
    Match match;
    const Entry* caseless = nullptr;

    void add(const Entry& entry);
  };
  struct Index {
    std::unordered_map<std::string_view, const Entry*> exact;
    /// Filled on demand, since only Scriptarin needs it.
    std::unordered_map<std::string, Spellings> folded;
    std::size_t foldedCount = 0;
  };

  const Entry* findExactly(std::string_view name) const;
  Spellings spellingsOf(std::string_view name) const;

  /// Not a deque, which allocates even when it is empty: every class has several tables.
  std::list<Entry> entries_;
  std::unique_ptr<Index> index_;  ///< Null for the many tables that are small.
};

}  // namespace fabula::check
