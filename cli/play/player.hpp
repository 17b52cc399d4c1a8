#pragma once

#include <memory>
#include <optional>

#include "cli/play/cues.hpp"
#include "cli/play/line.hpp"
#include "cli/play/reader.hpp"
#include "cli/play/trace.hpp"
#include "cli/play/transcript.hpp"
#include "cli/play/vocabulary.hpp"
#include "compiler/driver/driver.hpp"
#include "vm/machine/machine.hpp"

namespace fabula::cli {

class Destinations;

/// How a command ended.
struct Outcome {
  enum class Kind : u8 {
    Done,
    Paused,   ///< An observer or `pauseAfter` stopped it; `resume` finishes it.
    Refused,  ///< See `mistake`: also a line that can't be read, and a failed expectation. The game can go on.
    Failed,   ///< A runtime error: see Machine::failure.
    Quit,     ///< After it, inputs are refused, and expressions see the final state.
  };
  Kind kind = Kind::Done;
  PlayMistake mistake;

  bool done() const { return kind == Kind::Done; }
};

/// Plays a game by the commands of a play file. Give a command only when the one before it is no longer Paused.
class Player final : private Host {
 public:
  /// The audience outlives it. `expect output` needs at least Trace::Speech.
  Player(std::shared_ptr<const Game> game, const Options& options, Audience& audience);
  ~Player() override;

  /// Starts the game and lets it settle, unless `input` says `start &`. The rolls at its head come first. `input` lives
  /// until this is Done.
  Outcome start(std::span<const ReaSeed> world = {}, PlayReader* input = nullptr);
  /// Takes the place of the start. Throws CommandError if the file can't be read.
  Outcome startFrom(const std::string& save);
  /// One line of a play file.
  Outcome execute(std::string_view line);
  /// Likewise under `holdsRuns`, but the game is left as it was, even in the middle of a command.
  Outcome executeAndUndo(std::string_view line);
  /// The rest of the input, up to the first line that isn't Done, which is then its current one.
  Outcome play(PlayReader& input);
  /// After a quit: judges the expectations in the rest of the input, up to any `load`, and plays nothing more.
  Outcome judgeRest(PlayReader& input);
  Outcome wait(Micros duration);
  Outcome resume();
  /// If set, it is called at each runtime error, and then only the code that failed ends.
  std::function<void()> beforeGoingOn;
  /// For a debugger: each command that has something to run is left Paused before any of it has, and the machine is the
  /// caller's to run. `finishCall` then traces the result of a `call`.
  bool holdsRuns = false;
  /// For a debugger: whether the effect that comes now has been heard before, or is never to be.
  std::function<bool()> isEcho;
  void finishCall() {
    if (awaited_) traceReturn();
  }

  /// For an Outcome that is Refused or Failed, all that there is to say. `input`, if any, stands at its line.
  std::string explain(const Outcome& outcome, const PlayReader* input, bool colour) const;

  Machine& machine() { return *machine_; }
  const Machine& machine() const { return *machine_; }
  const Vocabulary& verbs();
  const Vocabulary& things();
  /// Of several that share the name, the one that is here.
  ThingId thingCalled(std::string_view word) const;
  bool namesThing(std::string_view word);
  ThingId requireThing(Piece word);
  SnippetCompiler& snippets();
  /// Knows the running game's REA entities by name.
  SnippetScope snippetScope() const;
  struct Compiled {
    SnippetResult result;
    bool framed = false;
  };
  /// In the language of the call, if any and if that can read it; otherwise as in a play file.
  Compiled compileFor(const debug::Call* call, SnippetKind kind, std::string_view text);
  /// Does what the cue says, at the moment at which the game stands. Throws PlayError.
  void keep(const Cue& cue, const debug::Moment* moment);
  /// Goes on with a machine that hasn't started, for another build of the game.
  void replaceGame(std::shared_ptr<const Game> game);
  /// For when no `expect output` can come.
  void forgetOutput() { remembers_ = false; }

  /// How saves that don't fit are loaded, and where new code comes from.
  struct Patching {
    bool anyway = false;
    /// Null after a compile error, which it has reported. Without it, `reload` is refused.
    std::function<std::shared_ptr<const Game>()> rebuild;
    /// Whether the sources have changed since it was last asked. If set, each command asks first.
    std::function<bool()> changed;
    std::function<void(const std::string&)> tell;  ///< A line for standard error.
  };
  Patching patching;
  /// Without it, `save` is refused.
  Destinations* files = nullptr;
  Outcome reloadIfChanged();
  /// The last reload left the game on its old code.
  bool isStale() const { return stale_; }

 private:
  /// What is looked up in one game, each made when it is first needed.
  struct Indexes {
    std::optional<Vocabulary> verbs, things;
    std::optional<SnippetCompiler> snippets;
  };

  /// What the start has done, as long as a pipe may still say `start`.
  enum class Opening : u8 { Over, Drained, Settled };

  void effect(const Effect& effect) override;
  std::optional<i64> draw(i64 range) override;

  /// Reads no more of the pipe than it must, so that the opening is shown to a writer who waits for it.
  Outcome startOnPipe(std::span<const ReaSeed> world, PlayReader& pipe);
  /// Runs until all the cues have been kept, or one can't be.
  std::optional<PlayMistake> runThroughCues();

  // The functions from here on throw PlayError.
  Outcome dispatch(const PlayLine& line);
  Outcome perform(const KeywordInfo& keyword, const PlayLine& line);
  static void checkStart(const PlayLine& line, Opening opening);
  void requirePlaying(const PlayLine& line) const;
  void await(Cue cue, const PlayLine& line);
  void speak(Piece tag);
  Outcome proceed(bool settles);
  void traceValue(std::string_view text, Value value);

  // inputs.cpp
  bool isSentence(const PlayLine& line, const KeywordInfo& keyword);
  bool namesNothing(const PlayLine& line, Keyword keyword);
  [[noreturn]] void rejectUnknown(const PlayLine& line);
  void sentence(const PlayLine& line, std::size_t verb);
  void click(Piece name);
  void key(Piece name);
  void walk(const PlayLine& line);
  void fire(Piece name);
  void answer(Piece value);

  // expressions.cpp
  std::shared_ptr<const Snippet> compile(SnippetKind kind, Piece text);
  Value evaluate(std::shared_ptr<const Snippet> snippet, Piece text);
  Value evaluate(SnippetKind kind, Piece text) { return evaluate(compile(kind, text), text); }
  void call(const PlayLine& line);
  bool callRoutine(const PlayLine& line);
  void traceReturn();
  void expect(const PlayLine& line);
  void expectEnding(Piece name);
  std::string whyFalse(Piece condition);

  // saves.cpp
  void save(Piece file);
  Outcome load(Piece file);
  Outcome reload();
  Outcome loadBytes(std::string_view bytes, const std::string& name);

  Audience& audience_;
  Options options_;
  std::unique_ptr<Machine> machine_;
  std::unique_ptr<Indexes> indexes_;
  Transcript transcript_;
  bool remembers_ = true;
  bool stale_ = false;
  Opening opening_ = Opening::Over;
  std::vector<Cue> cues_;          ///< For the next command that runs.
  std::optional<Effect> awaited_;  ///< The `value` of a `call` that is under way, still without its result.
  PlayReader* head_ = nullptr;     ///< While the start runs, the pipe whose first rolls are still to be read.
};

/// A line for standard error, if the game has no text in that language.
std::optional<std::string> untranslatedWarning(const Module& module, const std::string& tag);

/// Throws CommandError.
std::string readSaveFile(const std::string& path);

/// A file's or an event's name: the text of a string, or else the piece as it stands.
std::string nameIn(Piece piece);

}  // namespace fabula::cli
