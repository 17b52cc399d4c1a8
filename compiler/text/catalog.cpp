#include "compiler/text/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "compiler/source/names.hpp"

namespace fabula::lines {
namespace {

constexpr std::string_view kSpeakerNote = "#. Speaker: ", kTagsNote = "#. Tags:", kBeforeNote = "#. Line before: ",
                           kPlaceNote = "#. Where: ";

void appendNote(std::string& notes, std::string_view lead, std::string_view text) {
  notes += lead;
  const std::size_t from = notes.size();
  notes += text;
  std::replace_if(
      notes.begin() + static_cast<std::ptrdiff_t>(from), notes.end(),
      [](char each) { return static_cast<u8>(each) < ' '; }, ' ');
  while (notes.back() == ' ') notes.pop_back();
  notes += '\n';
}

/// A translator may have added some of that kind.
std::string withoutOwnNotes(std::string_view notes) {
  std::string kept;
  while (!notes.empty()) {
    const std::string_view note = notes.substr(0, notes.find('\n') + 1);
    const auto starts = [&](std::string_view lead) { return note.starts_with(lead.substr(0, lead.find(':') + 1)); };
    if (std::ranges::none_of(std::array{kSpeakerNote, kTagsNote, kBeforeNote, kPlaceNote}, starts)) kept += note;
    notes.remove_prefix(note.size());
  }
  return kept;
}

std::string_view nounOf(Line::Use use) {
  switch (use) {
    case Line::Use::Spoken: return "said in ";
    case Line::Use::Option: return "an option in ";
    case Line::Use::Logged: return "told in ";
    case Line::Use::Description: return "a description, in ";
    default: return "text in ";
  }
}

/// gettext wants a translation to start and end with a line end where its source does.
void matchLineEnds(std::string& translation, std::string_view source) {
  if (!source.starts_with('\n')) translation.erase(0, translation.find_first_not_of('\n'));
  if (!source.ends_with('\n')) translation.erase(translation.find_last_not_of('\n') + 1);
  if (translation.empty()) return;
  if (source.starts_with('\n') && !translation.starts_with('\n')) translation.insert(0, "\n");
  if (source.ends_with('\n') && !translation.ends_with('\n')) translation += '\n';
}

bool holdsWork(const PoEntry& entry) {
  return !entry.translation.empty() || !entry.comments.empty() || !entry.extracted.empty() || !entry.plurals.empty();
}

/// A file can't have two entries of one id and source, so the second becomes comments of the first.
void absorb(PoEntry& entry, const PoEntry& twin) {
  entry.comments += twin.comments;
  entry.extracted += twin.extracted;
  if (!twin.translation.empty() && twin.translation != entry.translation)
    appendNote(entry.comments, "# Earlier translation: ", twin.translation);
  for (const std::string& form : twin.plurals) appendNote(entry.comments, "# Earlier plural: ", form);
}

}  // namespace

syntax::WrittenPattern compileTranslation(const ir::Program& program, LineId id, std::string_view translation) {
  syntax::WrittenPattern written = syntax::readTranslation(translation);
  if (written.fault || written.placeholders.empty()) return written;
  const std::vector<std::string>& known = program.module.wording.lines[id].placeholders;
  struct Repeats {
    std::vector<u32> indexes;
    std::size_t used = 0;
  };
  std::map<std::string, Repeats> byKey;
  for (u32 at = 0; at < known.size(); ++at) byKey[syntax::expressionKey(known[at])].indexes.push_back(at);
  std::vector<u32> indexes;
  for (const auto& [begin, end, numeric] : written.placeholders) {
    const std::string_view expression = translation.substr(begin, end - begin);
    const auto found = byKey.find(syntax::expressionKey(expression));
    if (found == byKey.end()) {
      const std::string advice =
          known.empty() ? "the source has no placeholders: write \\{ and \\} for the signs themselves"
                        : fmt::format("leave what a placeholder names as the source has it, like {}", quoted(known[0]));
      written.fault = {begin, end, fmt::format("the source line has no placeholder {}", quoted(expression)),
                       NearestName(expression).among(known).question("", advice)};
      return written;
    }
    // A language with more branches repeats an expression more often than the source does.
    indexes.push_back(found->second.indexes[found->second.used++ % found->second.indexes.size()]);
    if (numeric && !program.lines[id].numbers[indexes.back()]) {
      written.fault = {begin, end,
                       fmt::format("{} is no number, so it can't be counted or rounded", quoted(expression)),
                       "write it alone in its braces, or with 'select'"};
      return written;
    }
  }
  for (PatternPart& part : written.pattern) part.placeholder = indexes[part.placeholder];
  return written;
}

Catalog::Catalog(const Analysis& analysis, std::string language, SourceId file, Diagnostics& diagnostics)
    : analysis_(analysis),
      program_(analysis.program),
      language_(std::move(language)),
      source_(file),
      entries_(program_.lines.size(), kNone) {
  if (!file) return;
  file_ = readPo(analysis.project.sources[file], diagnostics);
  findEntries(diagnostics);
}

void Catalog::findEntries(Diagnostics& diagnostics) {
  const Table<LineId, Line>& lines = program_.module.wording.lines;
  std::unordered_map<std::string_view, LineId> byId(program_.story.size());
  for (const LineId id : program_.story) byId.emplace(lines[id].id, id);
  for (const LineId id : program_.story) {
    if (!program_.lines[id].formerId.empty()) byId.emplace(program_.lines[id].formerId, id);
  }
  for (u32 at = 0; at < file_.entries.size(); ++at) {
    const PoEntry& entry = file_.entries[at];
    const auto found = entry.context && entry.plurals.empty() ? byId.find(*entry.context) : byId.end();
    if (found == byId.end()) continue;
    const LineId id = found->second;
    if (entries_[id] == kNone) {
      entries_[id] = at;
      continue;
    }
    // msgmerge leaves an obsolete entry beside the new one when it sees no likeness.
    const PoEntry& rival = file_.entries[entries_[id]];
    const auto rank = [&](const PoEntry& each) {
      return std::tuple(!each.translation.empty(), !each.obsolete, each.source == program_.lines[id].text,
                        each.context == lines[id].id);
    };
    if (rank(entry) > rank(rival)) entries_[id] = at;
    if (rank(entry) != rank(rival) || entry.obsolete || entry.source != rival.source ||
        entry.translation == rival.translation)
      continue;
    const SourceFile& file = analysis_.project.sources[source_];
    diagnostics
        .report(Code::BadTranslation, file.span(entry.begin, entry.begin + 1),
                fmt::format("the line {} is translated twice", quoted(*entry.context)))
        .note(file.span(rival.begin, rival.begin + 1), "the first translation is here")
        .suggest("remove one of the two entries");
  }
}

Catalog::Standing Catalog::standing(LineId id) const {
  if (translation(id).empty()) return Standing::Missing;
  const PoEntry& entry = file_.entries[entries_[id]];
  return entry.fuzzy || entry.obsolete || entry.source != program_.lines[id].text ? Standing::Stale
                                                                                  : Standing::Translated;
}

std::string_view Catalog::translation(LineId id) const {
  return entries_[id] == kNone ? std::string_view() : file_.entries[entries_[id]].translation;
}

Translation Catalog::compile(Diagnostics& diagnostics) const {
  Translation result{language_};
  result.patterns.resize(program_.lines.size());
  for (const LineId id : program_.story) {
    if (standing(id) != Standing::Translated) continue;
    syntax::WrittenPattern written = compileTranslation(program_, id, translation(id));
    if (!written.fault) {
      result.patterns[id] = std::move(written.pattern);
      continue;
    }
    const auto& [begin, end, message, suggestion, limit] = *written.fault;
    const Span span = spanInTranslation(analysis_.project.sources[source_], file_.entries[entries_[id]], begin, end);
    diagnostics.report(Code::BadTranslation, span, message)
        .suggest(suggestion)
        .note(program_.lines[id].span, "the source line is here");
  }
  return result;
}

void Catalog::translate(LineId id, std::string translation, std::string source) {
  if (entries_[id] == kNone) {
    entries_[id] = static_cast<u32>(file_.entries.size());
    file_.entries.emplace_back();
  }
  PoEntry& entry = file_.entries[entries_[id]];
  matchLineEnds(translation, source);
  entry.source = std::move(source);
  entry.translation = std::move(translation);
  entry.fuzzy = entry.obsolete = false;
  entry.previous.reset();
}

PoEntry Catalog::header() {
  const auto found = std::ranges::find_if(file_.entries, &PoEntry::isHeader);
  PoEntry entry = found != file_.entries.end() ? std::exchange(*found, {}) : PoEntry();
  std::string& text = entry.translation;
  text.insert(0, "\n");
  if (!text.ends_with('\n')) text += '\n';
  std::string language = language_;
  std::ranges::replace(language, '-', '_');
  const std::pair<std::string_view, std::string_view> fields[] = {{"Project-Id-Version", ""},
                                                                  {"PO-Revision-Date", ""},
                                                                  {"Last-Translator", ""},
                                                                  {"Language-Team", ""},
                                                                  {"Language", language},
                                                                  {"MIME-Version", "1.0"},
                                                                  {"Content-Type", "text/plain; charset=UTF-8"},
                                                                  {"Content-Transfer-Encoding", "8bit"}};
  for (const auto& [name, value] : fields) {
    const std::string field = fmt::format("\n{}: {}", name, value);
    const std::size_t at = text.find(field.substr(0, name.size() + 2));
    if (at == std::string::npos) {
      text += field.substr(1) + '\n';
    } else if (name == "Content-Type") {
      text.replace(at, text.find('\n', at + 1) - at, field);
    }
  }
  text.erase(0, 1);
  return entry;
}

void Catalog::describe(PoEntry& entry, LineId id, LineId before) const {
  const ir::LineSource& source = program_.lines[id];
  const Line& line = program_.module.wording.lines[id];
  const auto spoken = [](const ir::LineSource& each) {
    return each.speaker.empty() ? each.text : each.speaker + ": " + each.text;
  };
  appendNote(entry.extracted, kPlaceNote, std::string(nounOf(line.use)) + source.script);
  if (!source.speaker.empty()) appendNote(entry.extracted, kSpeakerNote, source.speaker);
  std::string tags;
  for (const std::string& tag : line.tags) tags += " #" + tag;
  if (!tags.empty()) appendNote(entry.extracted, kTagsNote, tags);
  if (before && program_.lines[before].script == source.script)
    appendNote(entry.extracted, kBeforeNote, spoken(program_.lines[before]));
  entry.references = pathInGame(analysis_.project, source.span.file);
  entry.references += ':' + std::to_string(analysis_.project.sources[source.span.file].lineOf(source.span.begin));
}

std::string Catalog::write() {
  std::string out;
  if (source_) out.reserve(analysis_.project.sources[source_].text().size() * 9 / 8);
  appendPo(out, header());
  std::vector<bool> taken(file_.entries.size());
  for (const LineId id : program_.story) {
    if (entries_[id] != kNone) taken[entries_[id]] = true;
  }
  // By id and source. No text holds the sign between them.
  std::unordered_map<std::string, PoEntry*> left;
  const auto keyOf = [](const PoEntry& entry) { return entry.context.value_or("\4") + '\4' + entry.source; };
  for (std::size_t at = 0; at < taken.size(); ++at) {
    PoEntry& entry = file_.entries[at];
    entry.extracted = withoutOwnNotes(entry.extracted);
    if (taken[at] || !holdsWork(entry)) continue;
    const auto [first, isNew] = left.emplace(keyOf(entry), &entry);
    if (!isNew) absorb(*first->second, std::exchange(entry, {}));
  }
  LineId before;
  for (const LineId id : program_.story) {
    PoEntry entry = entries_[id] != kNone ? std::exchange(file_.entries[entries_[id]], {}) : PoEntry();
    const std::string& source = program_.lines[id].text;
    if (entry.source != source && !entry.translation.empty()) {
      if (!std::exchange(entry.fuzzy, true) || !entry.previous) entry.previous = entry.source;
    }
    if (!entry.fuzzy) entry.previous.reset();
    entry.context = program_.module.wording.lines[id].id;
    entry.source = source;
    entry.obsolete = false;
    if (const auto twin = left.empty() ? left.end() : left.find(keyOf(entry)); twin != left.end())
      absorb(entry, std::exchange(*twin->second, {}));
    describe(entry, id, std::exchange(before, id));
    appendPo(out, entry);
  }
  for (PoEntry& entry : file_.entries) {
    entry.obsolete = true;
    if (holdsWork(entry)) appendPo(out, entry);
  }
  if (!file_.lastComments.empty()) out += '\n' + file_.lastComments;
  return out;
}

std::string_view pathInGame(const Project& project, SourceId file) {
  const std::string_view path = project.sources[file].path();
  const std::string folder = pathUnder(project, "");
  return path.starts_with(folder) ? path.substr(folder.size()) : path;
}

}  // namespace fabula::lines
