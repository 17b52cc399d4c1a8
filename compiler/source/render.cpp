#include "compiler/source/render.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/source/source.hpp"
#include "compiler/source/utf8.hpp"

namespace fabula {
namespace {

/// How much of a long line is shown, in bytes, and how much of that comes before the span.
constexpr std::size_t kShown = 140;
constexpr std::size_t kLeadIn = 50;

constexpr std::string_view kBold = "1";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kYellow = "1;33";
constexpr std::string_view kCyan = "1;36";
constexpr std::string_view kFaint = "2";

/// Control characters and changes of writing direction would garble a terminal.
bool garbles(char32_t codePoint) {
  return codePoint < ' ' || (codePoint >= 0x7F && codePoint < 0xA0) || (codePoint >= 0x202A && codePoint <= 0x202E) ||
         (codePoint >= 0x2066 && codePoint <= 0x2069);
}

/// Appends the text, and gives the number of cells that it takes.
std::size_t appendPrintable(std::string& out, std::string_view text) {
  std::size_t cells = 0;
  for (std::size_t at = 0; at < text.size();) {
    auto [codePoint, length] = utf8::decode(text, at);
    at += std::max(length, 1U);
    if (codePoint == '\t') {
      out += "    ";
      cells += 4;
      continue;
    }
    if (garbles(codePoint)) codePoint = 0xFFFD;
    utf8::append(out, codePoint);
    cells += static_cast<std::size_t>(utf8::width(codePoint));
  }
  return cells;
}

class Renderer {
 public:
  Renderer(const SourceSet& sources, bool colour) : sources_(sources), colour_(colour) {}

  std::string render(const Diagnostic& diagnostic, bool coded = true) {
    std::string_view colour = diagnostic.severity == Severity::Error ? kRed : kYellow;
    headline(diagnostic.span, severityName(diagnostic.severity), colour,
             coded ? fmt::format("{} [{}]", diagnostic.message, info(diagnostic.code).name) : diagnostic.message);
    excerpt(diagnostic.span, colour);
    if (!diagnostic.suggestion.empty()) {
      out_ += paint("      = help: ", kCyan);
      appendPrintable(out_, diagnostic.suggestion);
      out_ += '\n';
    }
    for (const Note& note : diagnostic.notes) {
      headline(note.span, "note", kCyan, note.message);
      excerpt(note.span, kCyan);
    }
    return std::move(out_);
  }

 private:
  std::string paint(std::string_view text, std::string_view style) const {
    return colour_ ? fmt::format("\x1B[{}m{}\x1B[0m", style, text) : std::string(text);
  }

  void headline(Span span, std::string_view label, std::string_view colour, std::string_view message) {
    std::string place;
    appendPrintable(place, span ? sources_.place(span) : "fabula");
    out_ += fmt::format("{} {} ", paint(place + ":", kBold), paint(fmt::format("{}:", label), colour));
    appendPrintable(out_, message);
    out_ += '\n';
  }

  void excerpt(Span span, std::string_view colour) {
    if (!span || !sources_[span.file].readable()) return;
    const SourceFile& file = sources_[span.file];
    u32 number = file.lineOf(span.begin);
    std::string_view line = file.line(number);
    std::size_t begin = std::min<std::size_t>(span.begin - file.lineStart(number), line.size());
    std::size_t from = line.size() > kShown && begin > kLeadIn ? begin - kLeadIn : 0;
    std::size_t to = std::min(from + kShown, line.size());
    while (from > 0 && utf8::isContinuation(line[from])) --from;
    while (to < line.size() && utf8::isContinuation(line[to])) ++to;
    std::size_t end = std::min<std::size_t>(begin + (std::max(span.end, span.begin) - span.begin), to);

    std::string shown = from > 0 ? "..." : "";
    std::size_t indent = shown.size();
    indent += appendPrintable(shown, line.substr(from, begin - from));
    std::size_t cells = std::max<std::size_t>(appendPrintable(shown, line.substr(begin, end - begin)), 1);
    appendPrintable(shown, line.substr(end, to - end));
    if (to < line.size()) shown += "...";

    std::string label = fmt::format("{:5}", number);
    out_ += fmt::format("{} {}\n", paint(label + " |", kFaint), shown);
    out_ += fmt::format("{} {}{}\n", paint(std::string(label.size(), ' ') + " |", kFaint), std::string(indent, ' '),
                        paint("^" + std::string(cells - 1, '~'), colour));
  }

  const SourceSet& sources_;
  bool colour_;
  std::string out_;
};

}  // namespace

std::string renderText(const Diagnostic& diagnostic, const SourceSet& sources, bool colour) {
  return Renderer(sources, colour).render(diagnostic);
}

std::string renderUncoded(const Diagnostic& diagnostic, const SourceSet& sources, bool colour) {
  return Renderer(sources, colour).render(diagnostic, false);
}

std::string printable(std::string_view text) {
  std::string out;
  appendPrintable(out, text);
  return out;
}

std::string renderText(const Diagnostics& diagnostics, const SourceSet& sources, bool colour, std::size_t limit) {
  // Errors have the first claim on the room, so that warnings never hide one.
  std::size_t errorRoom = std::min(limit, diagnostics.errorCount());
  std::size_t warningRoom = limit - errorRoom;
  std::size_t left = diagnostics.errorCount() + diagnostics.warningCount();
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    std::size_t& room = diagnostic.severity == Severity::Error ? errorRoom : warningRoom;
    if (room == 0) continue;
    --room;
    --left;
    text += renderText(diagnostic, sources, colour);
  }
  if (left > 0) text += fmt::format("... and {} more, not shown\n", left);
  return text;
}

}  // namespace fabula
