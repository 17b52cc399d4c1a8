#include "cli/assist/offers.hpp"

#include <algorithm>

#include "compiler/source/names.hpp"

namespace fabula::assist {

Offers::Offers(const Spot& spot, u32 begin)
    : game_(spot.game), begin_(begin), typed_(foldCase(spot.text.substr(begin, spot.offset - begin))) {}

bool hasLetters(std::string_view name, std::string_view letters) {
  for (const char letter : letters.empty() ? "" : foldCase(name)) {
    if (letters.starts_with(letter)) letters.remove_prefix(1);
  }
  return letters.empty();
}

bool Offers::admits(const std::string& label) { return hasLetters(label, typed_) && labels_.insert(label).second; }

void Offers::add(std::string label, Kind kind, std::string_view description) {
  if (admits(label)) offers_.push_back({{std::move(label), kind, {.text = std::string(description)}}});
}

void Offers::add(SymbolId id, std::string_view before) {
  const Symbol& symbol = game_.index[id];
  std::string label = std::string(before) + symbol.name;
  if (!label.starts_with("operator ") && admits(label)) offers_.push_back({{std::move(label), symbol.kind}, id});
}

void Offers::add(const BuiltinInfo& builtin, Language language) {
  std::string label = spellingOf(builtin, language);
  if (admits(label))
    offers_.push_back({{std::move(label), Kind::Function, describe(game_.module(), builtin, language)}});
}

void Offers::add(const Word& word) {
  const Kind kind = word.place == Word::Place::Type ? Kind::Type
                    : word.usage.ends_with(')')     ? Kind::Function
                                                    : Kind::Keyword;
  if (admits(std::string(word.name()))) offers_.push_back({{std::string(word.name()), kind, describe(word)}});
}

void Offers::addAll(std::initializer_list<Kind> kinds) {
  for (const SymbolId id : game_.index.ids()) {
    if (std::ranges::count(kinds, game_.index[id].kind) > 0) add(id);
  }
}

Completions Offers::finish() {
  constexpr std::size_t kMostOffers = 300;
  std::stable_partition(offers_.begin(), offers_.end(), [&](const Offer& offer) {
    return typed_.empty() || foldCase(offer.completion.label).starts_with(typed_);
  });
  Completions kept{begin_, {}, offers_.size() > kMostOffers};
  for (Offer& offer : std::span(offers_).first(std::min(offers_.size(), kMostOffers))) {
    if (offer.symbol) offer.completion.description = describe(game_, offer.symbol);
    kept.items.push_back(std::move(offer.completion));
  }
  return kept;
}

}  // namespace fabula::assist
