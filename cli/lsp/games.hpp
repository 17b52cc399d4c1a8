#pragma once

#include <functional>
#include <future>

#include "cli/assist/snapshot.hpp"

namespace fabula::lsp {

/// A game as it stands at one moment, to be checked and then indexed when its turn comes.
struct Edition {
  enum class Stage : u8 { New, Checking, Checked, Indexing, Indexed, Failed };

  std::string root;
  assist::OpenTexts open;
  std::map<std::string, i64> versions;  ///< The editor's, of the open files that belong to this game.
  u64 number = 0;                       ///< Later ones have higher numbers.
  Stage stage = Stage::New;
  std::unique_ptr<assist::Snapshot> snapshot;  ///< From when it is checked.
  std::string failure;

  bool isDone() const { return stage >= Stage::Indexed; }
};

using Editions = std::vector<std::shared_ptr<Edition>>;

/// The open documents, and the games that they belong to. While the caller's thread goes on answering, one checks
/// editions and another indexes them, so that diagnostics wait for no index, neither their own nor the last.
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
  /// The last that has been indexed, if only this file has changed since. Otherwise null.
  std::shared_ptr<Edition> recent(const std::string& path) const;

  /// Whether it is the last of an open game that has been checked.
  bool isLatest(const Edition& edition) const;

  /// These two begin with the first of `wanted` that is ready for it, or else with a game's latest edition. They do
  /// nothing while their thread is busy.
  void startChecking(const Editions& wanted);
  void startIndexing(const Editions& wanted);
  bool isBusy() const { return checking_.edition || indexing_.edition; }
  /// These two give the edition that their thread has finished with, if there is one.
  std::shared_ptr<Edition> finishChecking(bool waits);
  std::shared_ptr<Edition> finishIndexing(bool waits);

  /// Frees the editions that others have replaced, on a thread of its own.
  void tidy();

 private:
  struct Document {
    std::string root;
    i64 version = 0;
  };
  struct Game {
    std::shared_ptr<Edition> current;           ///< Null after a change.
    std::shared_ptr<Edition> checked, indexed;  ///< The latest of each.
    std::shared_ptr<TreeCache> trees;
    u64 soundFrom = 0;  ///< An edition with a lower number may have read files that have changed since.
  };
  struct Job {
    std::shared_ptr<Edition> edition;  ///< Null while there is none.
    std::future<void> work;
  };

  std::shared_ptr<Edition> finish(Job& job, bool waits, Edition::Stage reached, std::shared_ptr<Edition> Game::*latest);
  void outdate(const std::string& path);
  void forgetUnusedGames();

  assist::OpenTexts texts_;
  std::map<std::string, Document> documents_;
  std::map<std::string, Game> games_;
  u64 editions_ = 0;
  Job checking_, indexing_;
  Editions retired_;
  std::future<void> freeing_;
};

}  // namespace fabula::lsp
