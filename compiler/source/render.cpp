#include "compiler/source/render.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/source/source.hpp"
#include "compiler/source/utf8.hpp"

namespace fabula {
namespace {

/// How much of a long line is shown, in bytes, and how much of that comes before the span.
constexpr std::size_t kShown = 140;
constexpr std::size_t kLeadIn = 50;

/// A name has no zero byte, and UTF-8 never has 0xFF. The number of a style follows, or the one after the last.
constexpr std::string_view kStyleMark{"\0\xFF", 2};
constexpr std::array<std::string_view, 7> kStyleCodes = {"1", "2", "1;31", "1;32", "1;33", "1;36", "0"};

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
    Style colour = diagnostic.severity == Severity::Error ? Style::Red : Style::Yellow;
    headline(diagnostic.span, severityName(diagnostic.severity), colour,
             coded ? fmt::format("{} [{}]", diagnostic.message, info(diagnostic.code).name) : diagnostic.message);
    excerpt(diagnostic.span, colour);
    if (!diagnostic.suggestion.empty()) {
      out_ += paint("      = help: ", Style::Cyan);
      appendPrintable(out_, diagnostic.suggestion);
      out_ += '\n';
    }
    for (const Note& note : diagnostic.notes) {
      headline(note.span, "note", Style::Cyan, note.message);
      excerpt(note.span, Style::Cyan);
    }
    return std::move(out_);
  }

 private:
  std::string paint(std::string_view text, Style style) const {
    return colour_ ? styled(text, style) : std::string(text);
  }

  void headline(Span span, std::string_view label, Style colour, std::string_view message) {
    std::string place;
    appendPrintable(place, span ? sources_.place(span) : "fabula");
    out_ += fmt::format("{} {} ", paint(place + ":", Style::Bold), paint(fmt::format("{}:", label), colour));
    appendPrintable(out_, message);
    out_ += '\n';
  }

  void excerpt(Span span, Style colour) {
    if (!span || !sources_[span.file].readable()) return;
    const SourceFile& file = sources_[span.file];
    if (file.text().find_first_not_of(" \n") == std::string_view::npos) return;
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
    out_ += fmt::format("{} {}\n", paint(label + " |", Style::Faint), shown);
    out_ += fmt::format("{} {}{}\n", paint(std::string(label.size(), ' ') + " |", Style::Faint),
                        std::string(indent, ' '), paint("^" + std::string(cells - 1, '~'), colour));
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

std::string styled(std::string_view text, Style style) {
  return fmt::format("{0}{1}{2}{0}{3}", kStyleMark, static_cast<int>(style), text, kStyleCodes.size() - 1);
}

std::string forTerminal(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    if (text.starts_with(kStyleMark) && text.size() > kStyleMark.size()) {
      const auto style = static_cast<std::size_t>(text[kStyleMark.size()] - '0');
      if (style < kStyleCodes.size()) out += fmt::format("\x1B[{}m", kStyleCodes[style]);
      text.remove_prefix(kStyleMark.size() + 1);
      continue;
    }
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    const auto [codePoint, length] = utf8::decode(text, 0);
    const bool lays = codePoint == '\n' || codePoint == '\t';
    utf8::append(out, length == 0 || (garbles(codePoint) && !lays) ? 0xFFFD : codePoint);
    text.remove_prefix(std::max(length, 1U));
  }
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
