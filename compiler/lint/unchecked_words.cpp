#include "compiler/lint/unchecked_words.hpp"

#include <algorithm>

#include "compiler/source/names.hpp"

namespace fabula::linting {
namespace {

bool isWordByte(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= 0x80 || byte == '_' || (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

template <class Visit>
void forEachWord(std::string_view text, const Visit& visit) {
  for (u32 begin = 0; begin < text.size(); ++begin) {
    u32 end = begin;
    while (end < text.size() && isWordByte(text[end])) ++end;
    if (end > begin) visit(text.substr(begin, end - begin), begin, end);
    begin = end;
  }
}

/// All of a file but the bodies that were read and checked whole.
void addUnchecked(std::vector<Span>& unsure, const SourceFile& file, std::vector<Span> sound) {
  std::sort(sound.begin(), sound.end());
  u32 from = 0;
  for (const Span& span : sound) {
    if (span.begin > from) unsure.push_back(file.span(from, span.begin));
    from = std::max(from, span.end);
  }
  unsure.push_back(file.span(from, static_cast<u32>(file.text().size())));
}

}  // namespace

UncheckedWords::UncheckedWords(const ir::Program& program, const Project& project, const Diagnostics& diagnostics) {
  if (!diagnostics.hasErrors()) return;
  const SourceSet& sources = project.sources;
  everything_ = diagnostics.flooded() || project.manifest.damaged;
  std::vector<Span> unsure;
  std::vector<bool> unread(sources.size());
  for (const Diagnostic& error : diagnostics.all()) {
    if (error.severity != Severity::Error || !error.span) continue;
    const SourceFile& file = sources[error.span.file];
    everything_ |= !file.readable();
    if (error.code == Code::Syntax || error.code == Code::Encoding || error.code == Code::Limit)
      unread[file.id().index] = true;
    const u32 last = file.lineOf(error.span.end);
    unsure.push_back(file.span(file.lineStart(file.lineOf(error.span.begin)),
                               file.lineStart(last) + static_cast<u32>(file.line(last).size())));
    addWords(error.fix ? error.fix->replacement : error.suggestion, {});
    if (error.code == Code::DuplicateName) addWords(sources.text(error.span), {});
  }
  if (everything_) return;

  Table<SourceId, std::vector<Span>> sound(sources.size());
  for (const ir::Body& body : program.bodies) {
    if (!body.root || !body.file) continue;
    if (!body.damaged) sound[body.file].push_back(body.span(body[body.root].extent));
    for (const ir::Stmt& stmt : body.stmts) {
      if (stmt.kind == ir::StmtKind::Error) unsure.push_back(body.span(stmt.extent));
    }
    for (const ir::Expr& expr : body.exprs) {
      if (expr.kind == ir::ExprKind::Error) unsure.push_back(body.span(expr.extent));
    }
  }
  for (const SourceId file : sources.ids()) {
    if (unread[file.index]) addUnchecked(unsure, sources[file], std::move(sound[file]));
  }

  std::sort(unsure.begin(), unsure.end());
  Span done;
  for (Span span : unsure) {
    if (span.file == done.file) span.begin = std::max(span.begin, done.end);
    if (span.begin >= span.end) continue;
    addWords(sources.text(span), span);
    done = span;
  }
}

void UncheckedWords::addWords(std::string_view text, Span where) {
  forEachWord(text, [&](std::string_view word, u32 begin, u32 end) {
    const auto [entry, isNew] =
        words_.try_emplace(foldCase(word), Span{where.file, where.begin + begin, where.begin + end});
    if (!isNew) entry->second = {};
  });
}

bool UncheckedWords::cover(std::string_view name, Span own) const {
  if (everything_ || words_.empty()) return everything_;
  bool covered = true;
  forEachWord(name, [&](std::string_view word, u32, u32) {
    const auto found = words_.find(foldCase(word));
    covered &= found != words_.end() && (!found->second || found->second.file != own.file ||
                                         found->second.begin < own.begin || found->second.end > own.end);
  });
  return covered;
}

}  // namespace fabula::linting
