#include "compiler/check/context.hpp"

#include <fmt/core.h>

namespace fabula::check {
namespace {

constexpr std::string_view kSpaceNames[kSpaces] = {
    "variable or routine",       "type",   "class",  "message",     "verb",   "room",
    "object, character or item", "script", "ending", "entity type", "action", "entity"};

/// Many errors in a game of many names would otherwise take quadratic time.
constexpr std::size_t kMaxNamesShown = 2'000'000;

/// Leaves them sorted and apart, with nowhere last.
void joinOverlaps(std::vector<Span>& spans) {
  std::sort(spans.begin(), spans.end());
  std::vector<Span> joined;
  for (const Span span : spans) {
    if (joined.empty() || joined.back().file != span.file || joined.back().end < span.begin) joined.push_back(span);
    joined.back().end = std::max(joined.back().end, span.end);
  }
  spans = std::move(joined);
}

}  // namespace

Context::Context(Analysis& analysis, Diagnostics& diagnostics)
    : module_(analysis.program.module),
      program_(&analysis.program),
      references_(analysis.references ? &*analysis.references : nullptr),
      files_(analysis.trees),
      sources_(&analysis.project.sources),
      diagnostics_(&diagnostics) {
  moduleFiles_.assign(sources_->size(), kNone);
  for (u32 at = 0; at < program_->sources.size(); ++at) moduleFiles_[program_->sources[at].index] = at;
  for (const ast::File& file : files_) {
    someTextIsUnread_ |= file.incomplete;
    program_->damaged |= file.damaged || file.incomplete;
    for (const ast::UnparsedName& skipped : file.unparsed)
      unparsed_[foldCase(file[skipped.name])].push_back(skipped.scope);
  }
  for (auto& [name, scopes] : unparsed_) joinOverlaps(scopes);
  indexModule();
}

Context::Context(const Module& module) : module_(module) { indexModule(); }

void Context::beginSnippet(const SourceSet& sources, Diagnostics& diagnostics, std::vector<std::string>& texts) {
  sources_ = &sources;
  snippetTexts_ = &texts;
  texts_.clear();
  diagnostics_ = &diagnostics;
  lastUnknown_.clear();
}

Diagnostic& Context::report(Code code, Span span, std::string message) {
  return diagnostics_->report(code, span, std::move(message));
}

Diagnostics& Context::redirect(Diagnostics& diagnostics) {
  lastUnknown_.clear();
  return *std::exchange(diagnostics_, &diagnostics);
}

Location Context::locate(Span span) {
  if (!span || isSnippet()) return {};
  u32& file = moduleFiles_[span.file.index];
  if (file == kNone) {
    const SourceFile& source = sources()[span.file];
    file = static_cast<u32>(module_.files.size());
    edit().files.push_back({.path = source.path()});
    program_->sources.push_back(span.file);
  }
  const LineColumn place = sources().start(span);
  return {file, place.line, place.column};
}

bool Context::isLibrary(SourceId source) const {
  return source.index < moduleFiles_.size() && isLibrary(Location{.file = moduleFiles_[source.index]});
}

bool Context::isLibrary(Location location) const {
  return location.file < module_.files.size() && module_.files[location.file].library;
}

Viewpoint Context::viewpoint(const ast::File& file) const {
  return {.ignoreCase = dialectOf(file.language).ignoresCase || isSnippet(), .library = isLibrary(file.source)};
}

bool Context::declare(Space space, const ast::File& file, ast::Name name, Symbol symbol) {
  if (!name) return false;
  const Viewpoint from = viewpoint(file);
  return declare(table(space, from.library),
                 {std::string(file[name]), symbol, name.span, from.ignoreCase, from.library});
}

bool Context::declare(NameTable& table, NameTable::Entry entry) {
  const NameTable::Entry* first = table.add(entry);
  if (!first) return true;
  first->disputed = true;
  // Declarations of different kinds arrive kind by kind, not in source order.
  const NameTable::Entry* second = &entry;
  if (second->span < first->span) std::swap(first, second);
  Diagnostic& diagnostic =
      report(Code::DuplicateName, second->span, fmt::format("{} is declared twice", quoted(second->name)));
  diagnostic.note(first->span, "the first declaration is here");
  diagnostic.suggest(
      first->name == second->name
          ? "rename one of the two"
          : fmt::format("Scriptarin ignores letter case, so this is the same name as {}", quoted(first->name)));
  return false;
}

NameTable::Match Context::find(Space space, std::string_view name, Viewpoint from) const {
  if (!from.library) {
    if (const auto match = tables_[false][static_cast<u8>(space)].find(name, from.ignoreCase)) return match;
  }
  return tables_[true][static_cast<u8>(space)].find(name, from.ignoreCase);
}

u32 Context::resolve(Space space, const ast::File& file, ast::Name name) {
  if (!name) return kNone;
  const Viewpoint from = viewpoint(file);
  const std::string_view written = file[name];
  if (const auto match = find(space, written, from)) return bind(match, written, name.span) ? match->index : kNone;
  if (space == Space::Thing && reportNamesakes(written, name.span)) return kNone;
  Diagnostic& diagnostic = reportUnknown(
      written, name.span, fmt::format("there is no {} called {}", kSpaceNames[static_cast<u8>(space)], quoted(written)),
      [&](NearestName& nearest) { showNames(space, from, nearest); });
  for (u8 other = 0; other < kSpaces && diagnostic.suggestion.empty(); ++other) {
    if (const auto match = find(static_cast<Space>(other), written, from)) {
      diagnostic.suggest(fmt::format("only the {} has that name", kSpaceNames[other]));
      if (match.entry->span) diagnostic.note(match.entry->span, "it is declared here");
    }
  }
  return kNone;
}

void Context::refer(Span use, Span declaration) {
  if (references_ != nullptr && use) references_->push_back({use, use != declaration ? declaration : Span()});
}

void Context::refer(Span use, const ReaField& field) {
  if (references_ != nullptr) refer(use, program_->nameSpan(sources(), field.location, field.name));
}

bool Context::bind(NameTable::Match match, std::string_view written, Span span) {
  refer(span, match.rival ? Span() : match.entry->span);
  if (!match.rival) return true;
  Diagnostic& diagnostic = report(
      Code::UnknownName, span,
      fmt::format("{} could mean {} or {}", quoted(written), quoted(match.entry->name), quoted(match.rival->name)));
  diagnostic.suggest("spell it exactly as the one that you mean");
  for (const NameTable::Entry* entry : {match.entry, match.rival}) {
    if (entry->span) diagnostic.note(entry->span, quoted(entry->name) + " is declared here");
  }
  return false;
}

bool Context::mayBeInBrokenText(std::string_view name, Span use) const {
  if (someTextIsUnread_ || unparsed_.empty()) return someTextIsUnread_;
  const auto found = unparsed_.find(foldCase(name));
  if (found == unparsed_.end()) return false;
  const std::vector<Span>& scopes = found->second;
  const auto next = std::upper_bound(scopes.begin(), scopes.end(), Span{use.file, use.begin, kNone});
  return !scopes.back() || (next != scopes.begin() && next[-1].file == use.file && use.begin <= next[-1].end);
}

Diagnostic& Context::reportUnknown(std::string_view name, Span span, std::string message,
                                   const std::function<void(NearestName&)>& candidates) {
  // `x = x + 1` without an `x` is one mistake.
  const bool repeated = name == lastUnknown_ && span.file == lastUnknownSpan_.file &&
                        sources().start(span).line == sources().start(lastUnknownSpan_).line;
  if (repeated || mayBeInBrokenText(name, span)) return discarded_ = {};
  lastUnknown_ = name;
  lastUnknownSpan_ = span;
  NearestName nearest(name);
  if (!diagnostics_->flooded()) candidates(nearest);
  return report(Code::UnknownName, span, std::move(message)).didYouMean(nearest.best() == name ? "" : nearest.best());
}

void Context::showNames(Space space, Viewpoint from, NearestName& nearest) {
  if (!from.library) showNames(table(space, false), nearest);
  showNames(table(space, true), nearest);
}

void Context::showNames(const NameTable& table, NearestName& nearest) {
  if (!isSnippet() && (namesShown_ += table.entries().size()) > kMaxNamesShown) return;
  for (const NameTable::Entry& entry : table.entries()) nearest.consider(entry.name);
}

ClassId Context::addClass(Class row) {
  classNames_.emplace_back();
  program_->fields.emplace_back();
  return edit().classes.add(std::move(row));
}

NameTable::Match Context::findMember(ClassId id, std::string_view name, bool ignoreCase) const {
  for (; id; id = module_.classes[id].parent) {
    if (const auto match = classNames_[id].members.find(name, ignoreCase)) return match;
  }
  return {};
}

NameTable::Match Context::findState(ClassId id, std::string_view name, bool ignoreCase) const {
  for (; id; id = module_.classes[id].parent) {
    if (const auto match = classNames_[id].states.find(name, ignoreCase)) return match;
  }
  return {};
}

const NameTable* Context::stateNames(ClassId id, u32 state) const {
  for (; id && state != kNone; id = module_.classes[id].parent) {
    const auto found = classNames_[id].inState.find(state);
    if (found != classNames_[id].inState.end()) return &found->second;
  }
  return nullptr;
}

bool Context::mayHaveAnyMember(ClassId id) const {
  while (id && !classNames_[id].broken) id = module_.classes[id].parent;
  return static_cast<bool>(id);
}

std::span<const u32> Context::statesWith(ClassId id, std::string_view variable) {
  auto& index = classNames_[id].statesByVariable;
  if (!index) {
    index.emplace();
    for (u32 state = 0; state < module_.classes[id].states.size(); ++state) {
      for (const NameTable::Entry& entry : stateNames(id, state)->entries())
        (*index)[foldCase(entry.name)].push_back(state);
    }
  }
  const auto found = index->find(foldCase(variable));
  return found == index->end() ? std::span<const u32>() : found->second;
}

std::span<const ClassId> Context::classesWith(std::string_view member) {
  if (classesByMember_.empty()) {
    for (const ClassId id : module_.classes.ids()) {
      for (const NameTable::Entry& entry : classNames_[id].members.entries()) {
        if (!findMember(module_.classes[id].parent, entry.name, true))
          classesByMember_[foldCase(entry.name)].push_back(id);
      }
    }
  }
  return classesByMember_[foldCase(member)];
}

FunctionId Context::addOperator(FunctionId id) {
  const Function& function = module_.functions[id];
  const auto [found, isNew] =
      operatorsBySignature_.try_emplace({function.name, function.parameters, isLibrary(function.location)}, id);
  if (!isNew) return found->second;
  operators_.push_back(id);
  return {};
}

FunctionId Context::exactOperator(std::string_view name, std::vector<TypeId> parameters, bool library) const {
  const auto found = operatorsBySignature_.find({std::string(name), std::move(parameters), library});
  return found == operatorsBySignature_.end() ? FunctionId() : found->second;
}

u32 Context::internText(std::string_view text) {
  if (const auto found = texts_.find(text); found != texts_.end()) return found->second;
  const auto index = static_cast<u32>(module_.texts.size() + (isSnippet() ? snippetTexts_->size() : 0));
  (isSnippet() ? *snippetTexts_ : edit().texts).emplace_back(text);
  texts_.emplace(text, index);
  return index;
}

std::string_view Context::text(u32 index) const {
  return index < module_.texts.size() ? module_.texts[index] : (*snippetTexts_)[index - module_.texts.size()];
}

FunctionId Context::addFunction(Function function, Span name) {
  function.location = locate(name);
  program_->bodies.add({.file = name.file});
  program_->functions.add({name});
  return edit().functions.add(std::move(function));
}

GlobalId Context::addGlobal(Variable variable, Span name) {
  variable.location = locate(name);
  program_->globals.add({variable.isHidden() ? Span{} : name});
  return edit().globals.add(std::move(variable));
}

void Context::nameEvent(std::string_view name) {
  if (!isSnippet() && events_.emplace(name).second) namedEvents.emplace_back(name);
}

}  // namespace fabula::check
