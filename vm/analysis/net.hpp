#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "vm/bytecode/module.hpp"

namespace fabula {

/// A place/transition net with arcs of weight one, derived from a module.
struct Net {
  /// What places and transitions share.
  struct Node {
    std::string label;
    Location location;
    std::string caption;  ///< What a picture writes on it, where the drawing says the rest.
    u32 group = kNone;
    /// It only keeps account of cancelled, interrupted and lingering branches, or nothing touches it.
    bool detail = false;
  };

  struct Place : Node {
    u32 tokens = 0;
  };

  struct Transition : Node {
    enum class Kind : u8 {
      Trigger,    ///< Starts a script, spawns an entity, or is a message that switches its state.
      Effect,     ///< Happens at once.
      Wait,       ///< Fires when its line, walk, delay, event or sub-script is over. Until then the token is before it.
      Action,     ///< An REA action.
      Guard,      ///< One outcome of a test.
      Option,     ///< An answer.
      Fork,       ///< Enters a controller.
      Join,       ///< Leaves one, or the script.
      Interrupt,  ///< A walk ends without completing.
      Cancel,     ///< Takes a token out of what a `Race`, `break` or `return` cancels.
    };
    Kind kind = Kind::Effect;
    /// Places. One that is read needs a token and keeps it: it has an arc each way.
    std::vector<u32> inputs, outputs, reads;
  };

  /// A controller or an REA type, which a picture draws a frame around.
  struct Group {
    std::string label;
    u32 parent = kNone;  ///< Comes before its children.
  };

  std::string name;
  Language language = Language::Adventure;
  Location location;
  std::vector<Place> places;
  std::vector<Transition> transitions;
  std::vector<Group> groups;

  /// Where the token of a script or routine is while it doesn't run.
  u32 armed = kNone;
  /// The first instruction of each statement and its place, in order.
  std::vector<std::pair<u32, u32>> statements;
  /// The place of an entity without a state, if there can be one.
  u32 stateless = kNone;

  /// The place of code that stands or waits at this instruction of the net's script or routine.
  u32 placeAt(u32 pc) const;
  /// The place of an entity of the net's class, given its index in Class::states or kNone.
  u32 placeOfState(u32 state) const { return state == kNone ? stateless : state; }

  u32 addPlace(Node node, u32 tokens = 0);
  /// Leaves out places that are kNone, and repeats.
  void addTransition(Node node, Transition::Kind kind, std::vector<u32> inputs, std::vector<u32> outputs,
                     std::vector<u32> reads = {});
};

/// Cancelling deep within cancelling, or many switches in each of many states, can make a net far larger than its code.
struct NetTooLarge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Derives the nets of one module, which must outlive it. Any of them may throw NetTooLarge.
class Nets {
 public:
  explicit Nets(const Module& module);

  /// One run of the script. A script that it runs is one transition here, and has its own net.
  Net ofScript(ScriptId script) const;
  Net ofRoutine(FunctionId routine) const;
  Net ofClass(ClassId id) const;
  Net ofEconomy() const;

  /// A net that hasn't been made yet. It mustn't outlive this object.
  struct Draft {
    std::string name;
    std::function<Net()> make;
  };
  /// Those of the scripts, the CARL routines, the classes and the economy. A library's classes are left out unless
  /// asked for.
  std::vector<Draft> all(bool libraries = false) const;

  /// What a script's body can do to the run that it is part of, by itself or through `run`.
  struct Traits {
    bool walks = false;    ///< So it may end without completing.
    bool lingers = false;  ///< An `Any` may leave a branch running.
    bool isRun = false;    ///< By another script.
  };

 private:
  const Module& module_;
  Table<FunctionId, Traits> traits_;
  std::vector<bool> calledOnOthers_;  ///< By function: some code calls this method of an entity other than `self`.
};

/// The source of the statement whose marker is at `pc`: on one line, without its last semicolon. Where the module lacks
/// that, what its code does and where: `sayLine (line 12)`.
std::string statementLabel(const Module& module, const Function& function, u32 pc);

/// Whether the instruction starts an adventure walk, which may be interrupted.
bool startsWalk(const Instruction& instruction);

}  // namespace fabula
