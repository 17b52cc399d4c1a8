#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/console/output.hpp"
#include "vm/machine/machine.hpp"

namespace fabula::cli {

/// Whoever watches a play. The defaults see nothing.
class Audience {
 public:
  virtual ~Audience() = default;

  /// The game's effects, and `value`.
  virtual void effect(const Effect&) {}
  /// The answer to `look` or `inventory`, a line each.
  virtual void describe(Micros /*time*/, const std::vector<std::string>& /*lines*/) {}
};

/// The effects that have a form of their own. A host function of the same name but other arguments is Other.
enum class EffectKind : u8 { Log, Line, Value, Options, Ending, State, Other };
EffectKind kindOf(const Effect& effect);

/// A line of the text trace: `Ready`, `guy: Hello`, `coins = 3`, `[walkToPos guy 300 400]`, `[playSound "creak"]`.
std::string textOf(const Effect& effect);
std::string jsonOf(const Effect& effect);
/// With a string in quotes.
std::string shown(const Value& value);

class TraceWriter final : public Audience {
 public:
  /// Quiet is Text without what stands in brackets.
  enum class Format : u8 { Text, Quiet, Json };

  TraceWriter(Output& out, Format format) : out_(out), format_(format) {}

  void effect(const Effect& effect) override;
  void describe(Micros time, const std::vector<std::string>& lines) override;

 private:
  Output& out_;
  Format format_;
};

}  // namespace fabula::cli
