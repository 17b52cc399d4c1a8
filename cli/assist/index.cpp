#include "cli/assist/index.hpp"

#include <algorithm>

#include "compiler/source/names.hpp"

namespace fabula::assist {

void Index::reserve(std::size_t symbols, std::size_t uses) {
  symbols_.reserve(symbols);
  byPlace_.reserve(symbols);
  byName_.reserve(symbols);
  uses_.reserve(symbols + uses);
}

SymbolId Index::add(Symbol symbol) {
  const SymbolId id(symbols_.size());
  symbol.family = id;
  if (symbol.parent) symbols_[symbol.parent].children.push_back(id);
  if (symbol.span) byPlace_.try_emplace(keyOf(symbol.span), id);
  if (symbol.kind != Kind::Local && symbol.kind != Kind::Parameter) byName_[foldCase(symbol.name)].push_back(id);
  return symbols_.add(std::move(symbol));
}

SymbolId Index::familyOf(SymbolId id) const {
  while (symbols_[id].family != id) id = symbols_[id].family;
  return id;
}

void Index::unite(SymbolId a, SymbolId b) {
  const SymbolId first = std::min(familyOf(a), familyOf(b));
  for (const SymbolId each : {familyOf(a), familyOf(b), a, b}) symbols_[each].family = first;
}

void Index::orderContainers() {
  for (const SymbolId id : ids()) {
    if (symbols_[id].whole && symbols_[id].whole != symbols_[id].span) containers_.push_back(id);
  }
  std::ranges::stable_sort(containers_, {}, [&](SymbolId id) { return keyOf(symbols_[id].whole); });
}

void Index::finish() {
  for (Symbol& symbol : symbols_) symbol.family = symbols_[symbol.family].family;
  const auto place = [](const Use& use) { return keyOf(use.span); };
  std::ranges::stable_sort(uses_, {}, place);
  const auto together = [&](const Use& a, const Use& b) { return place(a) == place(b); };
  uses_.erase(std::unique(uses_.begin(), uses_.end(), together), uses_.end());
}

SymbolId Index::declaredAt(Span name) const {
  const auto found = byPlace_.find(keyOf(name));
  return found != byPlace_.end() ? found->second : SymbolId();
}

SymbolId Index::around(SourceId file, u32 offset) const {
  const auto after = std::ranges::upper_bound(containers_, keyOf({file, offset}), {},
                                              [&](SymbolId id) { return keyOf(symbols_[id].whole); });
  SymbolId id = after != containers_.begin() && symbols_[after[-1]].whole.file == file ? after[-1] : SymbolId();
  while (id && symbols_[id].kind != Kind::Class && symbols_[id].whole.end < offset) id = symbols_[id].parent;
  return id;
}

std::span<const SymbolId> Index::named(std::string_view name) const {
  const auto found = byName_.find(foldCase(name));
  return found != byName_.end() ? found->second : std::span<const SymbolId>();
}

// The last, since a game's own names hide those of the libraries, which come first.
SymbolId Index::find(Kind kind, std::string_view name) const {
  const std::string exact = normalize(name);
  SymbolId best;
  for (const SymbolId id : named(name)) {
    if (symbols_[id].kind == kind && (!best || symbols_[id].name == exact || symbols_[best].name != exact)) best = id;
  }
  return best;
}

std::span<const Use> Index::usesIn(SourceId file) const {
  const auto fileOf = [](const Use& use) { return use.span.file; };
  return {std::ranges::lower_bound(uses_, file, {}, fileOf), std::ranges::upper_bound(uses_, file, {}, fileOf)};
}

const Use* Index::useAt(SourceId file, u32 offset) const {
  const std::span<const Use> uses = usesIn(file);
  const auto after = std::ranges::upper_bound(uses, offset, {}, [](const Use& use) { return use.span.begin; });
  return after != uses.begin() && offset <= after[-1].span.end ? &after[-1] : nullptr;
}

std::vector<Use> Index::usesOf(SymbolId symbol) const {
  std::vector<Use> found;
  for (const Use& use : uses_) {
    if (symbols_[use.symbol].family == symbols_[symbol].family) found.push_back(use);
  }
  return found;
}

}  // namespace fabula::assist
