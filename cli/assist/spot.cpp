#include "cli/assist/spot.hpp"

#include <algorithm>

namespace fabula::assist {
namespace {

/// How many bytes two texts share at either end.
struct Margins {
  Margins(std::string_view a, std::string_view b) {
    const std::size_t most = std::min(a.size(), b.size());
    for (const u32 step : {1024, 1}) {
      while (front + step <= most && a.substr(front, step) == b.substr(front, step)) front += step;
    }
    const auto beforeBack = [&](std::string_view text, u32 step) {
      return text.substr(text.size() - back - step, step);
    };
    for (const u32 step : {1024, 1}) {
      while (front + back + step <= most && beforeBack(a, step) == beforeBack(b, step)) back += step;
    }
  }
  std::string_view middleOf(std::string_view text) const { return text.substr(front, text.size() - front - back); }

  u32 front = 0, back = 0;
};

}  // namespace

bool Spot::isNear() const {
  const std::string_view old = game.sources()[file].text();
  const Margins same(old, text);
  const auto isShort = [](std::string_view change) {
    change.remove_prefix(std::min(change.find_first_not_of(" \t\n"), change.size()));
    return change.find('\n') >= change.find_last_not_of(" \t\n") || change.find('\n') == std::string_view::npos;
  };
  const u32 lineEnd = static_cast<u32>(std::min(text.find('\n', offset), text.size()));
  const std::size_t lineStart = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  const bool here = same.front <= lineEnd + 1 && text.size() - same.back + 1 >= lineStart;
  return old == text || (here && isShort(same.middleOf(old)) && isShort(same.middleOf(text)));
}

u32 Spot::oldOffset() const {
  const std::string_view old = game.sources()[file].text();
  const Margins same(old, text);
  if (offset <= same.front) return offset;
  return text.size() - offset <= same.back ? static_cast<u32>(old.size() - (text.size() - offset)) : same.front;
}

Phrase Spot::lead() const {
  const Language language = game.languageOf(file);
  if (game.treeOf(file) == nullptr)
    return {language, text, offset == 0 ? 0 : static_cast<u32>(text.rfind('\n', offset - 1) + 1), offset};
  const u32 unchanged = std::min(offset, Margins(game.sources()[file].text(), text).front);
  u32 start = 0;
  for (const SymbolId id : game.index.ids()) {
    const Symbol& symbol = game.index[id];
    const bool outermost = !symbol.parent || game.index[symbol.parent].kind == Kind::Class;
    // These spans are the whole of a rule that the grammar starts a file with.
    const bool leads = symbol.kind != Kind::Enum && symbol.kind != Kind::Record && symbol.kind != Kind::ReaEntity;
    if (symbol.whole.file == file && symbol.whole != symbol.span && outermost && leads && symbol.span.end < unchanged)
      start = std::max(start, symbol.whole.begin);
  }
  const Phrase phrase(language, text, start, offset);
  return phrase.placeholderAt(offset).value_or(phrase);
}

}  // namespace fabula::assist
