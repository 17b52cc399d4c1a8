#pragma once

#include <string>
#include <utility>

#include "vm/events/host.hpp"

namespace fabula::debug {

/// A moment at which a game can be stopped. They are counted as ticks.
struct Moment {
  enum class Kind : u8 { Statement, State, Event, Message, Action };
  Kind kind = Kind::Statement;
  FunctionId function;
  u32 index = 0;  ///< Of the statement, the state, the message or the REA action.
  Slot entity = 0;
  std::string event;
};

/// Sees each moment of a machine that is stepping.
class MomentObserver : public Observer {
 public:
  /// `also`, if any, is told of each too, and can't pause the game.
  explicit MomentObserver(Observer* also = nullptr) : also_(also) {}

 protected:
  /// True pauses the game there.
  virtual bool pass(Moment moment) = 0;

 private:
  bool statement(FunctionId function, u32 index) final {
    if (also_ != nullptr) also_->statement(function, index);
    return pass({Moment::Kind::Statement, function, index});
  }
  bool stateEntered(Slot entity, u32 state) final {
    if (also_ != nullptr) also_->stateEntered(entity, state);
    return pass({Moment::Kind::State, {}, state, entity});
  }
  bool eventTaken(std::string_view name) final {
    if (also_ != nullptr) also_->eventTaken(name);
    return pass({.kind = Moment::Kind::Event, .event = std::string(name)});
  }
  bool messageTaken(MessageId message, Slot target) final {
    if (also_ != nullptr) also_->messageTaken(message, target);
    return pass({Moment::Kind::Message, {}, message.index, target});
  }
  bool action(ReaActionId id) final {
    if (also_ != nullptr) also_->action(id);
    return pass({Moment::Kind::Action, {}, id.index});
  }

  Observer* also_;
};

/// The same for a function that takes a Moment.
template <class Function>
class EachMoment final : public MomentObserver {
 public:
  explicit EachMoment(Function function, Observer* also = nullptr)
      : MomentObserver(also), function_(std::move(function)) {}

 private:
  bool pass(Moment moment) override { return function_(moment); }

  Function function_;
};

}  // namespace fabula::debug
