#pragma once

#include <functional>
#include <future>

#include "cli/assist/snapshot.hpp"

namespace fabula::lsp {

/// A game as it stands at one moment, to be analysed when its turn comes.
struct Edition {
  std::string root;
  assist::OpenTexts open;
  std::map<std::string, i64> versions;  ///< The editor's, of the open files that belong to this game.
  u64 number = 0;                       ///< Later ones have higher numbers.
  bool done = false;
  std::unique_ptr<const assist::Snapshot> snapshot;  ///< Null if it couldn't be made, because of `failure`.
  std::string failure;
};

/// The open documents, and the games that they belong to. One thread analyses while the caller's goes on answering.
class Games {
 public:
  std::vector<std::string> workspace;

  void open(const std::string& path, std::string text, i64 version);
  void change(const std::string& path, std::string text, i64 version);
  void close(const std::string& path);
  /// Anything on disk may have changed, and with it what belongs to which game.
  void refresh();

  /// Null unless it is open.
  std::shared_ptr<const std::string> textOf(const std::string& path) const;
  /// Those with an open document.
  std::vector<std::string> roots() const;
  std::string rootOf(const std::string& path) const;
  /// The game as it is now.
  std::shared_ptr<Edition> current(const std::string& root);
  /// The last that has been analysed, if only this file has changed since. Otherwise null.
  std::shared_ptr<Edition> recent(const std::string& path) const;

  /// Whether it is the last of an open game that has been analysed.
  bool isLatest(const Edition& edition) const;

  /// Begins with `wanted`, if that is set, or else with a game that has changed. Does nothing while it is busy.
  void startWork(std::shared_ptr<Edition> wanted);
  bool isBusy() const { return working_ != nullptr; }
  /// Gives the edition that has been analysed, if one has.
  std::shared_ptr<Edition> finishWork(bool waits);

  /// Frees the edition that the last has replaced, which takes long enough to be done after answering.
  void tidy() { retired_ = nullptr; }

 private:
  struct Document {
    std::string root;
    i64 version = 0;
  };
  struct Game {
    std::shared_ptr<Edition> current;  ///< Null after a change.
    std::shared_ptr<Edition> analysed;
    u64 soundFrom = 0;  ///< An edition with a lower number may have read files that have changed since.
  };

  void outdate(const std::string& path);
  void forgetUnusedGames();

  assist::OpenTexts texts_;
  std::map<std::string, Document> documents_;
  std::map<std::string, Game> games_;
  u64 editions_ = 0;
  std::shared_ptr<Edition> working_, retired_;
  std::future<std::unique_ptr<const assist::Snapshot>> work_;
};

}  // namespace fabula::lsp
