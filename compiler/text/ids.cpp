#include "compiler/text/ids.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "compiler/source/json.hpp"
#include "compiler/source/names.hpp"
#include "compiler/source/utf8.hpp"
#include "compiler/text/tracing.hpp"
#include "vm/support/text.hpp"

namespace fabula::lines {
namespace {

/// It points into its document.
struct Record {
  std::optional<JsonDocument> document;
  std::vector<std::string_view> ids, retired;
  std::vector<Trace> lines;  ///< Beside `ids`.
};

Record readRecord(const SourceFile& file, Diagnostics& diagnostics) {
  Record record{parseJson(file, diagnostics)};
  JsonReader json(diagnostics);
  if (!record.document || !json.object(record.document->root, {"lines", "retired"})) return record;
  const auto listed = [&](std::string_view key) {
    const JsonValue* list = json.require(record.document->root, key);
    return list != nullptr ? json.array(*list) : std::span<const JsonValue>();
  };
  std::unordered_set<std::string_view> seen;
  for (const JsonValue& line : listed("lines")) {
    if (!json.object(line, {"id", "script", "speaker", "text"})) continue;
    const auto member = [&](const JsonValue* value) {
      return value != nullptr ? json.string(*value).value_or("") : "";
    };
    const JsonValue* id = json.require(line, "id");
    if (id != nullptr && !isLineId(id->string)) json.mismatch(*id, "a line's id");
    // A merge of two branches may list a line twice.
    if (id == nullptr || !seen.insert(id->string).second) continue;
    record.ids.push_back(id->string);
    record.lines.push_back(
        {member(line.find("script")), member(line.find("speaker")), member(json.require(line, "text"))});
  }
  for (const JsonValue& id : listed("retired")) record.retired.push_back(json.string(id).value_or(""));
  return record;
}

/// FNV-1a. Recordings are named after what it gives, so it never changes.
u64 hashOfLine(std::string_view script, std::string_view text) {
  u64 hash = 0xCBF29CE484222325;
  for (const std::string_view part : {script, std::string_view("\0", 1), text}) {
    for (const char byte : part) hash = (hash ^ static_cast<u8>(byte)) * 0x100000001B3;
  }
  return hash;
}

/// It starts with a letter and has no vowels, so that no spreadsheet takes it for a number or a date.
std::string derivedId(u64 hash, u64 ordinal) {
  constexpr std::string_view kSigns = "23456789bcdfghjkmnpqrstvwxz";
  hash += ordinal * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
  hash ^= hash >> 27;
  std::string id = "l";
  for (; id.size() < 10; hash /= kSigns.size()) id += kSigns[hash % kSigns.size()];
  return id;
}

class IdGiver {
 public:
  IdGiver(ir::Program& program, const Record& record)
      : program_(program), lines_(program.module.wording.lines), record_(record) {}

  void run(Diagnostics& diagnostics) {
    noteFixedIds(diagnostics);
    if (!record_.lines.empty()) keepRecordedIds();
    std::unordered_set<std::string_view> retired;
    for (const std::vector<std::string_view>* ids : {&record_.retired, &record_.ids}) {
      for (const std::string_view id : *ids) {
        if (!owners_.contains(id) && retired.insert(id).second) program_.retiredIds.emplace_back(id);
      }
    }
    std::ranges::sort(program_.retiredIds);
    std::unordered_map<u64, u64> namesakes;
    for (const LineId id : program_.story) {
      if (lines_[id].lasting) continue;
      const u64 hash = hashOfLine(program_.lines[id].script, program_.lines[id].text);
      u64& ordinal = namesakes[hash];
      do lines_[id].id = derivedId(hash, ordinal++);
      while (retired.contains(lines_[id].id) || !owners_.emplace(lines_[id].id, id).second);
    }
  }

 private:
  void noteFixedIds(Diagnostics& diagnostics) {
    for (const LineId id : program_.story) {
      if (lines_[id].id.empty()) continue;
      lines_[id].lasting = true;
      const auto [first, isNew] = owners_.emplace(lines_[id].id, id);
      if (isNew) continue;
      diagnostics
          .report(Code::DuplicateName, program_.lines[id].idTag,
                  fmt::format("two lines have the id {}", quoted(lines_[id].id)))
          .note(program_.lines[first->second].idTag, "the first is here")
          .suggest("give one of them another id, or none");
    }
  }

  void keepRecordedIds() {
    std::vector<Trace> now;
    std::unordered_map<std::string_view, u32> fixed;
    for (const LineId id : program_.story) {
      const ir::LineSource& line = program_.lines[id];
      if (lines_[id].lasting) fixed.emplace(lines_[id].id, static_cast<u32>(now.size()));
      now.push_back({line.script, line.speaker, line.text});
    }
    std::vector<u32> origins(now.size(), kNone);
    for (u32 old = 0; old < record_.ids.size(); ++old) {
      if (const auto found = fixed.find(record_.ids[old]); found != fixed.end()) origins[found->second] = old;
    }
    traceOrigins(record_.lines, now, origins);
    for (std::size_t at = 0; at < now.size(); ++at) {
      if (origins[at] == kNone) continue;
      const LineId id = program_.story[at];
      if (std::exchange(lines_[id].lasting, true)) {
        program_.lines[id].formerId = record_.ids[origins[at]];
      } else {
        lines_[id].id = record_.ids[origins[at]];
        owners_.emplace(lines_[id].id, id);
      }
    }
  }

  ir::Program& program_;
  Table<LineId, Line>& lines_;
  const Record& record_;
  std::unordered_map<std::string_view, LineId> owners_;
};

}  // namespace

bool isLineId(std::string_view id) {
  constexpr std::size_t kLongestId = 200;
  for (std::size_t at = 0; at < id.size();) {
    const auto [sign, length] = utf8::decode(id, at);
    const bool plain = sign == '_' || (sign >= '0' && sign <= '9') || ((sign | ' ') >= 'a' && (sign | ' ') <= 'z');
    const bool fits = sign < 0x80 ? plain || (at > 0 && (sign == '-' || sign == '.'))
                                  : utf8::isLetter(sign) || utf8::continuesName(sign);
    if (length == 0 || !fits) return false;
    at += length;
  }
  return !id.empty() && id.size() <= kLongestId;
}

void assignIds(Analysis& analysis, Diagnostics& diagnostics) {
  const Project& project = analysis.project;
  const Record record = project.lineRecord ? readRecord(project.sources[project.lineRecord], diagnostics) : Record();
  IdGiver(analysis.program, record).run(diagnostics);
}

// One line each, and no places, so that version control shows only what has changed.
std::string writeRecord(const ir::Program& program) {
  std::string text = "{\n  \"lines\": [";
  for (const LineId id : program.story) {
    const ir::LineSource& line = program.lines[id];
    text += fmt::format("{}\n    {{\"id\": {}, \"script\": {}, {}\"text\": {}}}", id == program.story[0] ? "" : ",",
                        jsonString(program.module.wording.lines[id].id), jsonString(line.script),
                        line.speaker.empty() ? "" : "\"speaker\": " + jsonString(line.speaker) + ", ",
                        jsonString(line.text));
  }
  text += "\n  ],\n  \"retired\": [";
  for (const std::string& id : program.retiredIds)
    text += fmt::format("{}\n    {}", &id == program.retiredIds.data() ? "" : ",", jsonString(id));
  return text + "\n  ]\n}\n";
}

}  // namespace fabula::lines
