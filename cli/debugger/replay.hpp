#pragma once

#include <functional>

#include "vm/record/playback.hpp"

namespace fabula::cli {

/// The way to a running engine.
class EngineLink {
 public:
  virtual ~EngineLink() = default;
  /// What has come, perhaps nothing, after waiting at most so long. No string at all once the engine has gone.
  virtual std::optional<std::string> receive(int milliseconds) = 0;
  /// Lets it go on from a Rendezvous.
  virtual void release() = 0;
};

/// An engine's record as the debugger's input: from a file, or as it is made. Throws DebugError.
class Replay {
 public:
  struct Sources {
    /// The game as it is on disk, for its files' paths and text. May give null.
    std::function<std::shared_ptr<const Game>()> build;
    std::function<void(const std::string&)> warn;
  };
  Replay(std::string_view record, Sources sources);
  Replay(std::unique_ptr<EngineLink> link, Sources sources);

  enum class Supply : u8 { More, Interrupted, Ended };
  /// For when all that has come has been played. Lets an engine run until it has more.
  Supply await(const std::function<bool()>& interrupted);
  /// The game that the next entry brings, if it brings one.
  std::shared_ptr<const Game> nextGame();
  /// Whether the next entry replaces the state.
  bool loadsNext() const;
  Options options() const;
  void admit();

  record::Playback playback;

 private:
  std::unique_ptr<EngineLink> link_;
  Sources sources_;
  u64 released_ = 0;  ///< The last Rendezvous that the engine has been let go from.
};

}  // namespace fabula::cli
