#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cli/console/file_kinds.hpp"
#include "cli/console/status.hpp"

namespace fabula::cli {

class Output;

/// A file that wasn't written. Whatever was there is whole.
struct WriteError : CommandError {
  WriteError(const std::string& message, bool byRule) : CommandError(ExitStatus::WrongCall, message), refused(byRule) {}
  bool refused;  ///< It may not be written, as against can't be.
};

/// The program's only way to write a file. An output replaces only an empty file or one of its own kind, whole or not
/// at all, and never one that the command reads. Open descriptors, pipes and devices are added to.
///
/// Its functions throw WriteError.
class Destinations {
 public:
  /// Where a result is to go, once the work is done.
  struct Reserved {
    std::string path;
    FileKind kind;
  };

  /// `out` is standard output, whose order is kept.
  explicit Destinations(Output& out) : out_(out) {}

  /// For a flag, before the work: refuses what `write` would, and a file that another result is to go to. An empty path
  /// or "-" is standard output.
  Reserved reserve(const std::string& path, FileKind kind);
  /// The command reads this file, so it is never written, even if it has been reserved.
  void protect(const std::string& path);

  /// Refuses what `write` would.
  void check(const std::string& path, FileKind kind) const;
  void write(const Reserved& reserved, std::string_view bytes) { write(reserved.path, reserved.kind, bytes); }
  void write(const std::string& path, FileKind kind, std::string_view bytes);
  /// A Starter, with the folders above it.
  void writeNew(const std::string& path, std::string_view bytes);
  static void makeFolder(const std::string& path);
  /// Refuses a path that exists, unless it is an empty folder.
  static void requireNewFolder(const std::string& path);
  /// Removes a file of this kind. False if there is none.
  bool remove(const std::string& path, FileKind kind);

 private:
  struct Target;
  /// The rule.
  Target permit(const std::string& path, FileKind kind) const;

  Output& out_;
  std::set<std::string> inputs_;
  std::vector<Reserved> reserved_;
};

}  // namespace fabula::cli
