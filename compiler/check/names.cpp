#include "compiler/check/names.hpp"

#include "compiler/source/names.hpp"

namespace fabula::check {

const NameTable::Entry* NameTable::add(Entry entry) {
  constexpr std::size_t kMostUnindexed = 8;
  if (const Entry* same = findExactly(entry.name)) return same;
  if (const Entry* similar = entry.caseless ? spellingsOf(entry.name).caseless : nullptr) return similar;
  const Entry& added = entries_.emplace_back(std::move(entry));
  if (index_) {
    index_->exact.emplace(added.name, &added);
  } else if (entries_.size() > kMostUnindexed) {
    index_ = std::make_unique<Index>();
    for (const Entry& each : entries_) index_->exact.emplace(each.name, &each);
  }
  return nullptr;
}

NameTable::Match NameTable::find(std::string_view name, bool ignoreCase) const {
  if (const Entry* same = findExactly(name)) return {same};
  return ignoreCase ? spellingsOf(name).match : Match{};
}

const NameTable::Entry* NameTable::findExactly(std::string_view name) const {
  if (index_) {
    const auto found = index_->exact.find(name);
    return found == index_->exact.end() ? nullptr : found->second;
  }
  for (const Entry& entry : entries_) {
    if (entry.name == name) return &entry;
  }
  return nullptr;
}

NameTable::Spellings NameTable::spellingsOf(std::string_view name) const {
  if (!index_) {
    Spellings spellings;
    for (const Entry& entry : entries_) {
      if (equalIgnoringCase(entry.name, name)) spellings.add(entry);
    }
    return spellings;
  }
  auto next = std::prev(entries_.end(), static_cast<std::ptrdiff_t>(entries_.size() - index_->foldedCount));
  for (; next != entries_.end(); ++next, ++index_->foldedCount) index_->folded[foldCase(next->name)].add(*next);
  const auto found = index_->folded.find(foldCase(name));
  return found == index_->folded.end() ? Spellings{} : found->second;
}

void NameTable::Spellings::add(const Entry& entry) {
  (match.entry ? match.rival : match.entry) = &entry;
  if (entry.caseless) caseless = &entry;
}

}  // namespace fabula::check
