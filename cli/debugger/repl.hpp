#pragma once

#include "cli/debugger/session.hpp"

namespace fabula::cli {

/// The debugger's commands, from a terminal or a pipe.
class Repl {
 public:
  Repl(Session& session, Console& console) : session_(session), console_(console), out_(console.out) {}

  /// Until `quit` or the end of the input.
  void run();

 private:
  struct Verb;
  static std::span<const Verb> verbs();
  const Verb* findVerb(std::string_view word, bool alone);

  void execute(const std::string& line);
  std::vector<std::string> completions(std::string_view before);
  void report(const Stop& stop);
  void showLines(Location centre, u32 first, u32 last);
  void showCall(std::size_t index, const debug::Call& call);
  std::string placeOf(Location location) const;
  /// Null at rest.
  const debug::Call* selected();

  void setBreakpoint(const std::string& text);
  void watch(const std::string& text);
  void remove(const std::string& text);
  void listBreakpoints(const std::string&);
  void resume(const std::string&) { report(session_.resume()); }
  void step(const std::string&) { report(session_.stride(Stride::Kind::Step)); }
  void next(const std::string&) { report(session_.stride(Stride::Kind::Next)); }
  void finish(const std::string&) { report(session_.stride(Stride::Kind::Finish)); }
  void back(const std::string&) { report(session_.back()); }
  void reverse(const std::string&) { report(session_.reverse()); }
  void print(const std::string& text);
  void set(const std::string& text) { session_.assign(text, selected()); }
  void locals(const std::string&);
  void backtrace(const std::string&);
  void frame(const std::string& text);
  void list(const std::string& text);
  void tasks(const std::string&);
  void net(const std::string&);
  void record(const std::string& path);
  void reload(const std::string&);
  void help(const std::string&);
  void quit(const std::string&) { done_ = true; }

  Session& session_;
  Console& console_;
  Output& out_;
  std::vector<debug::Call> calls_;
  std::size_t frame_ = 0;
  Location listed_;  ///< The last line that `list` showed.
  bool done_ = false;
};

}  // namespace fabula::cli
