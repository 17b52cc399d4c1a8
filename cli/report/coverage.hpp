#pragma once

#include <map>
#include <string>
#include <vector>

#include "vm/machine/machine.hpp"

namespace fabula::cli {

/// Counts what the plays of one game reach. Libraries are left out.
class Coverage final : public Observer {
 public:
  explicit Coverage(const Module& module);

  /// The play that it observes, while stepping, from now on.
  void follow(const Machine& machine) { machine_ = &machine; }
  void reachEnding(std::string_view name);

  /// Lines, routines as functions, and options as branches.
  std::string lcov() const;
  /// The share of lines, options, states and endings that was reached, and those that weren't.
  std::string summary() const;

 private:
  struct Count {
    std::string name;
    u64 hits = 0;
    u32 lastLine = 0;  ///< Of a routine.
  };
  using Counts = std::map<Location, Count>;
  using Lines = std::map<u32, u64>;

  bool statement(FunctionId function, u32 statement) override;
  bool stateEntered(Slot entity, u32 state) override;
  bool action(ReaActionId action) override;

  bool isOwn(Location location) const;
  /// For each of the module's files.
  std::vector<Lines> lines() const;
  Counts routines() const;
  Counts options() const;
  std::string summarise(std::string_view title, const Counts& counts) const;

  const Module& module_;
  const Machine* machine_ = nullptr;
  Table<FunctionId, std::vector<u64>> statements_;
  Table<ReaActionId, u64> actions_;
  Counts states_, endings_;
};

}  // namespace fabula::cli
