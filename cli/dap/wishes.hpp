#pragma once

#include "cli/dap/places.hpp"
#include "cli/dap/variables.hpp"

namespace fabula::cli {

/// The breakpoints that the editor has asked for. They outlast a reload and a restart, and may come before the launch.
class Wishes {
 public:
  explicit Wishes(Places& places) : places_(places) {}

  /// Places each in this game. Without one they are all unverified, for this reason. Gives them all.
  nlohmann::json placeIn(Session* session, std::string whyNot = {});

  // Each takes the arguments of its request, and gives the body of the response.
  nlohmann::json setLines(const nlohmann::json& arguments);
  nlohmann::json setNames(const nlohmann::json& arguments);
  nlohmann::json setWatches(const nlohmann::json& arguments);

  /// Whether `setNames` asked for it.
  bool isByName(u32 number);
  /// The `dataId` of an expression. Throws DebugError if it can't be watched.
  std::string idOfWatch(Session& session, const std::string& expression, const Variables::Frame& frame);

 private:
  struct Wish {
    Breakpoint breakpoint;  ///< As it was asked for, so without a number.
    u32 number = 0;
    u32 file = kNone, line = 0;  ///< Where it stands.
    std::string refusal;
  };
  struct Watched {
    std::string expression;
    Variables::Frame frame;
  };

  /// What one request sets, the next with the same `group` replaces.
  nlohmann::json replace(const std::string& group, const std::vector<Breakpoint>& wanted);
  void place(Wish& wish);
  nlohmann::json describe(const Wish& wish);

  Places& places_;
  Session* session_ = nullptr;
  std::string whyNot_ = "no game has been launched";
  std::map<std::string, std::vector<Wish>> groups_;
  std::map<std::string, Watched> watched_;
  u32 lastNumber_ = 0;
};

}  // namespace fabula::cli
