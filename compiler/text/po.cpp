#include "compiler/text/po.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "compiler/source/names.hpp"
#include "vm/support/text.hpp"

namespace fabula::lines {
namespace {

constexpr std::string_view kPoEscapes = "\"\\ntrabfv'?", kPoEscaped = "\"\\\n\t\r\a\b\f\v'?";
/// gettext writes no escape for the last two.
constexpr std::size_t kWrittenEscapes = 9;

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string_view::npos ? text.substr(text.size())
                                         : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// Takes the escape off the text, which starts after its backslash.
std::optional<char> takeEscape(std::string_view& text) {
  if (text.empty()) return std::nullopt;
  if (const std::size_t known = kPoEscapes.find(text[0]); known != std::string_view::npos) {
    text.remove_prefix(1);
    return kPoEscaped[known];
  }
  const bool hex = text[0] == 'x';
  const std::string_view digits = text.substr(hex ? 1 : 0, hex ? 2 : 3);
  u8 byte = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), byte, hex ? 16 : 8);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return static_cast<char>(byte);
}

class PoReader {
 public:
  PoReader(const SourceFile& file, Diagnostics& diagnostics) : file_(file), diagnostics_(diagnostics) {}

  PoFile read() {
    result_.entries.reserve(file_.lineCount() / 6);
    for (u32 number = 1; number <= file_.lineCount(); ++number) line(trimmed(file_.line(number)));
    if (stage_ == Stage::Comments) result_.lastComments = entry_.comments + entry_.extracted;
    finishEntry();
    return std::move(result_);
  }

 private:
  enum class Stage : u8 { Comments, Context, Source, Translation };

  u32 offsetOf(std::string_view part) const { return static_cast<u32>(part.data() - file_.text().data()); }

  void fail(u32 begin, std::size_t size, std::string message, std::string suggestion = {}) {
    if (std::exchange(failed_, true)) return;
    diagnostics_.report(Code::BadTranslation, file_.span(begin, begin + static_cast<u32>(size)), std::move(message))
        .suggest(std::move(suggestion));
  }
  void fail(std::string_view part, std::string message, std::string suggestion = {}) {
    fail(offsetOf(part), part.size(), std::move(message), std::move(suggestion));
  }

  void finishEntry() {
    if (stage_ == Stage::Context || stage_ == Stage::Source) fail(entry_.begin, 1, "this entry has no msgstr");
    if (stage_ == Stage::Translation && !failed_ && !isValidUtf8(entry_.translation))
      fail(entry_.translationBegin, 1, "this translation's escapes spell no UTF-8");
    if (stage_ == Stage::Translation && !failed_) result_.entries.push_back(std::move(entry_));
    entry_ = {};
    stage_ = Stage::Comments;
    target_ = nullptr;
    failed_ = false;
  }

  void line(std::string_view text) {
    const bool obsolete = text.starts_with("#~");
    const bool previous = text.starts_with(obsolete ? "#~|" : "#|");
    if (obsolete || previous) text = trimmed(text.substr(obsolete && previous ? 3 : 2));
    if (text.empty()) return;
    if (text[0] == '"') return target_ != nullptr ? strings(text) : fail(text, "this string belongs to no entry");
    if (stage_ == Stage::Translation &&
        (previous || text[0] == '#' || text.starts_with("msgctxt") || text.starts_with("msgid")))
      finishEntry();
    if (text[0] == '#') return comment(text);
    const std::string_view word = text.substr(0, text.find_first_of(" \t\""));
    if (previous) {
      target_ = word == "msgid" ? &entry_.previous.emplace() : &unread_;
    } else if (!keyword(word, text.substr(word.size()))) {
      // Nothing that stands in a comment breaks a file.
      return obsolete ? comment("# " + std::string(text)) : unknown(word);
    }
    entry_.obsolete |= obsolete;
    strings(trimmed(text.substr(word.size())));
  }

  void unknown(std::string_view word) {
    const bool conflict = word == "<<<<<<<" || word == "=======" || word == ">>>>>>>";
    fail(word,
         conflict ? "a merge has left a conflict here" : fmt::format("{} can't stand here in a PO file", quoted(word)),
         conflict ? "keep one side, and remove the marks"
                  : "an entry is msgctxt, msgid and msgstr, each with its text in quotes");
  }

  void comment(std::string_view text) {
    if (text.starts_with("#,")) {
      for (text.remove_prefix(1); !text.empty();) {
        const std::string_view flag = text.substr(1, text.find(',', 1) - 1);
        entry_.fuzzy |= trimmed(flag) == "fuzzy";
        if (trimmed(flag) != "fuzzy" && !trimmed(flag).empty()) entry_.flags.append(", ").append(trimmed(flag));
        text.remove_prefix(flag.size() + 1);
      }
    } else if (!text.starts_with("#:")) {
      (text.starts_with("#.") ? entry_.extracted : entry_.comments).append(text).push_back('\n');
    }
  }

  bool keyword(std::string_view word, std::string_view rest) {
    if (stage_ == Stage::Source && word == "msgctxt") finishEntry();
    if (stage_ == Stage::Comments) entry_.begin = offsetOf(word);
    if (word == "msgctxt" && stage_ == Stage::Comments) {
      target_ = &entry_.context.emplace();
      stage_ = Stage::Context;
    } else if (word == "msgid" && stage_ <= Stage::Context) {
      target_ = &entry_.source;
      stage_ = Stage::Source;
    } else if (word == "msgstr" && stage_ == Stage::Source && entry_.plurals.empty()) {
      target_ = &entry_.translation;
      entry_.translationBegin = offsetOf(trimmed(rest));
      stage_ = Stage::Translation;
    } else if (word == "msgid_plural" ? stage_ == Stage::Source
                                      : word.starts_with("msgstr[") && !entry_.plurals.empty()) {
      target_ = &entry_.plurals.emplace_back();
      if (word != "msgid_plural") stage_ = Stage::Translation;
    } else {
      return false;
    }
    return true;
  }

  void strings(std::string_view text) {
    constexpr const char* kQuoteAdvice = "a text stands in straight quotes, and a quote within it is written \\\"";
    for (; !text.empty() && text[0] != '#'; text = trimmed(text.substr(1))) {
      if (text[0] != '"') return fail(text, fmt::format("{} stands outside the quotes", quoted(text)), kQuoteAdvice);
      const std::string_view whole = text;
      for (text.remove_prefix(1);;) {
        const auto sign = std::ranges::find_if(text, [](char each) { return each == '"' || each == '\\'; });
        if (sign == text.end()) return fail(whole, "this string is never closed", kQuoteAdvice);
        target_->append(text.begin(), sign);
        text.remove_prefix(static_cast<std::size_t>(sign - text.begin()));
        if (text[0] == '"') break;
        const std::string_view escape = text.substr(0, codePointOffset(text, 2));
        text.remove_prefix(1);
        const std::optional<char> meant = takeEscape(text);
        if (!meant)
          return fail(escape, fmt::format("{} means nothing in a PO file", quoted(escape)),
                      "write \\\\ for a backslash");
        *target_ += *meant;
      }
    }
    if (!text.empty()) comment("# " + std::string(trimmed(text.substr(1))));
  }

  const SourceFile& file_;
  Diagnostics& diagnostics_;
  PoFile result_;
  PoEntry entry_;
  Stage stage_ = Stage::Comments;
  std::string* target_ = nullptr;  ///< What a string goes on.
  std::string unread_;
  bool failed_ = false;  ///< This entry has been reported.
};

/// A text with line ends has a string for each line, as gettext writes it.
void appendField(std::string& out, std::string_view lead, std::string_view keyword, std::string_view text) {
  const auto breakLine = [&] { out.append("\"\n").append(lead).push_back('"'); };
  out.append(lead).append(keyword).append(" \"");
  if (text.substr(0, text.size() - 1).find('\n') != std::string_view::npos) breakLine();
  for (;;) {
    const auto sign = std::ranges::find_if(
        text, [](char each) { return each == '"' || each == '\\' || static_cast<u8>(each) < ' '; });
    out.append(text.begin(), sign);
    if (sign == text.end()) break;
    const std::size_t known = kPoEscaped.substr(0, kWrittenEscapes).find(*sign);
    out += known != std::string_view::npos ? std::string{'\\', kPoEscapes[known]}
                                           : fmt::format("\\{:03o}", static_cast<u8>(*sign));
    const bool endsLine = *sign == '\n';
    text.remove_prefix(static_cast<std::size_t>(sign - text.begin()) + 1);
    if (endsLine && !text.empty()) breakLine();
  }
  out += "\"\n";
}

}  // namespace

PoFile readPo(const SourceFile& file, Diagnostics& diagnostics) { return PoReader(file, diagnostics).read(); }

Span spanInTranslation(const SourceFile& file, const PoEntry& entry, u32 begin, u32 end) {
  std::string_view text = file.text().substr(entry.translationBegin);
  const auto offset = [&] { return static_cast<u32>(text.data() - file.text().data()); };
  Span span = file.span(offset(), offset());
  bool inside = false;
  for (u32 read = 0;
       !text.empty() && read < std::min<std::size_t>(std::max(end, begin + 1), entry.translation.size());) {
    const u32 at = offset();
    const char sign = text[0];
    text.remove_prefix(1);
    if (sign == '"') inside = !inside;
    if (sign == '"' || !inside) continue;
    if (sign == '\\') takeEscape(text);
    if (read++ <= begin) span.begin = at;
    span.end = offset();
  }
  return span;
}

void appendPo(std::string& out, const PoEntry& entry) {
  const std::string_view lead = entry.obsolete ? "#~ " : "";
  out.append(out.empty() ? "" : "\n").append(entry.comments).append(entry.extracted);
  if (!entry.references.empty()) out.append("#: ").append(entry.references).push_back('\n');
  if (entry.fuzzy || !entry.flags.empty())
    out.append(entry.fuzzy ? "#, fuzzy" : "#").append(entry.flags).push_back('\n');
  if (entry.previous) appendField(out, entry.obsolete ? "#~| " : "#| ", "msgid", *entry.previous);
  if (entry.context) appendField(out, lead, "msgctxt", *entry.context);
  appendField(out, lead, "msgid", entry.source);
  if (entry.plurals.empty()) appendField(out, lead, "msgstr", entry.translation);
  for (std::size_t at = 0; at < entry.plurals.size(); ++at)
    appendField(out, lead, at == 0 ? "msgid_plural" : fmt::format("msgstr[{}]", at - 1), entry.plurals[at]);
}

}  // namespace fabula::lines
