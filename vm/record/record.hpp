#pragma once

#include <variant>

#include "vm/save/save.hpp"
#include "vm/support/checksum.hpp"

/// A record: all that an engine has put into a game, from which another machine can play it again. It is an empty
/// envelope, and then entries, each after its length in four bytes. So one that a crash has cut short is still good.
namespace fabula::record {

inline constexpr FileFormat kRecordFormat{.magic = "\211FRC\r\n\032\n", .noun = "record", .version = 1};

/// The first entry, and one for each load and reload.
struct Opening {
  std::vector<u8> module;  ///< Empty if it is the one before.
  std::vector<u8> save;    ///< Empty before the start.
  std::optional<Identities> kept;
  u64 nextOrder = 1;
  std::vector<FunctionId> unbound;  ///< The natives that the VM stands in for.
  std::optional<std::vector<std::string>> effects;
  Micros frame = 0;
  u64 seed = 0, maxSteps = 0, maxMemory = 0;
  bool offerRequests = false;
  std::string language;
  FABULA_FIELDS(module, save, kept, nextOrder, unbound, effects, frame, seed, maxSteps, maxMemory, offerRequests,
                language)
};

/// What the host did in a callback, unless that was nothing. Each call of a Host counts as a contact, but for a native
/// that is unbound and an effect that isn't wanted.
struct Reply {
  static constexpr u64 kAfterError = 0;

  u64 contact = 0;     ///< From 1, since the last input.
  bool takes = false;  ///< It will finish the line, walk or call later.
  std::optional<Value> result;
  std::optional<std::string> failure;
  std::vector<Input> posted;
  FABULA_FIELDS(contact, takes, result, failure, posted)
};

/// The engine waits here until a debugger has caught up, and sends it a byte.
struct Rendezvous {
  Micros now = 0;  ///< By which a replay that has gone astray is found out.
  FABULA_FIELDS(now)
};

using Entry = std::variant<Input, Reply, Opening, Rendezvous>;

/// With its length.
std::string encode(const Entry& entry);

/// The bytes of a record, as far as they have come. All of it throws FormatError.
class Tape {
 public:
  void append(std::string_view bytes);
  /// Places count bytes from the record's start. This one is past the last whole entry.
  u64 end() const { return end_; }
  /// Past the last Rendezvous.
  u64 meeting() const { return meeting_; }
  /// Moves the place past it.
  Entry read(u64& place) const;
  template <class Kind>
  bool holds(u64 place) const {
    return kindAt(place) == Entry(Kind()).index();
  }
  /// Nothing before this place will be read again.
  void forget(u64 place);

 private:
  std::size_t kindAt(u64 place) const;

  std::string bytes_;
  u64 forgotten_ = 0, end_ = 0, meeting_ = 0;
};

}  // namespace fabula::record
