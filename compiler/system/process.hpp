#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace fabula::os {

/// For `main`. After it the standard streams carry plain bytes, a write that can't be made fails instead of ending the
/// program, and sockets work.
void prepareProcess();

int processId();
/// The folder that holds this program's file.
std::string programFolder();

struct Filtered {
  bool succeeded = false;
  std::string output;
  std::string complaints;
};

/// Runs a program on the PATH, with one argument that needs no quotes. Nothing if it can't be run: errno is then ENOENT
/// if there is none.
std::optional<Filtered> runFilter(std::string program, std::string argument, std::string_view input);

/// Holds Ctrl-C back while it lives, so that it can be asked for instead of ending the program.
class Interrupts {
 public:
  Interrupts();
  ~Interrupts();

  /// Whether there has been one since the last call.
  bool take() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fabula::os
