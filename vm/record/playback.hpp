#pragma once

#include "vm/record/record.hpp"

namespace fabula::record {

/// Plays a record on a machine, in the place of its engine. How far it has got is in the machine's state, so any
/// checkpoint goes on from where it was taken. All of it throws FormatError, except within the machine's `run`, where
/// that becomes a failure.
class Playback final : private Driver, private Host {
 public:
  Tape tape;
  /// Whether more is to come, so that only what lies before a Rendezvous may be played.
  bool live = false;

  /// Whether there is anything left for `admit`.
  bool hasMore() const { return reached_ < playable(); }
  /// The next entry, if it is an Opening.
  std::optional<Opening> nextOpening() const;
  static Options optionsOf(const Opening& opening);

  /// Takes the place of the host of a machine that was made for the next Opening. That host still hears the effects.
  void follow(Machine& machine);
  /// For a machine whose `run` has nothing more to do. Takes the load or the recovery that comes next, if any, and lets
  /// it go on up to the one after.
  void admit();

 private:
  Status drive(Runtime& runtime, Engine& engine) override;
  /// False where it has to wait for `admit`.
  bool giveNext();
  void open(const Opening& opening);
  Reply hear();
  bool isEvaluating() const;
  u64 playable() const { return live ? tape.meeting() : tape.end(); }
  Outside::Playback& cursor() const;

  void effect(const Effect& effect) override;
  bool takeOver(u64, const Effect&) override { return hear().takes; }
  void cancel(u64) override { hear(); }
  Native callNative(FunctionId id, std::span<const Slot>, std::span<Slot> result, u64 request) override;
  void fetchNative(Slot entity, const Variable& variable) override;
  void flushNative(Slot, const Variable&) override { hear(); }
  void nativeCreated(Slot) override { hear(); }
  void nativeDestroyed(Slot) override { hear(); }

  Machine* machine_ = nullptr;
  Host* audience_ = nullptr;
  u64 reached_ = kEnvelopeSize;  ///< The farthest place yet.
  std::vector<FunctionId> unbound_;
  std::optional<std::vector<std::string>> effects_;
};

}  // namespace fabula::record
