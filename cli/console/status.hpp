#pragma once

#include <stdexcept>
#include <string>

namespace fabula::cli {

enum class ExitStatus : int {
  Fine = 0,
  GameProblem = 1,  ///< A compile or runtime error, a refusal, a failed expectation, a damaged module or save.
  WrongCall = 2,    ///< An unknown flag, a missing file, output that can't be written.
  NoAnswer = 3,     ///< `verify` stopped early.
};

/// Ends the program with this status, after printing "fabula: error: MESSAGE" unless the message is empty.
struct CommandError : std::runtime_error {
  CommandError(ExitStatus exit, const std::string& message, std::string printed = {})
      : std::runtime_error(message), status(exit), shown(std::move(printed)) {}
  ExitStatus status;
  std::string shown;  ///< What has been printed about it already.
};

[[noreturn]] inline void wrongCall(const std::string& message) { throw CommandError(ExitStatus::WrongCall, message); }

}  // namespace fabula::cli
