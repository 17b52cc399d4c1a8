#include "cli/terminal/line_editor.hpp"

#include <array>

#include "compiler/system/files.hpp"

namespace fabula::cli {

/// The console itself edits the line and keeps a history. It doesn't complete.
struct LineEditor::State {
  Console& console;
  Output& screen;
};

LineEditor::LineEditor(Console& console, Completer)
    : state_(new State{console, console.out.isTerminal() ? console.out : console.err}) {}

LineEditor::~LineEditor() = default;

std::optional<std::string> LineEditor::read(std::string prompt) {
  state_->console.out.flush();
  state_->screen.send(prompt);
  std::string line;
  for (std::array<char, 4096> room; !line.ends_with('\n');) {
    const i64 got = os::readSome(os::kStandardInput, room);
    if (got <= 0) return std::nullopt;
    line.append(room.data(), static_cast<std::size_t>(got));
  }
  return line.substr(0, line.find_first_of("\r\n"));
}

}  // namespace fabula::cli
