#include "compiler/check/names.hpp"

#include "compiler/source/names.hpp"

namespace fabula::check {

const NameTable::Entry* NameTable::add(Entry entry) {
  if (const auto found = exact_.find(entry.name); found != exact_.end()) return found->second;
  if (entry.caseless) {
    foldNewEntries();
    const auto found = folded_.find(foldCase(entry.name));
    if (found != folded_.end() && found->second.caseless) return found->second.caseless;
  }
  const Entry& added = entries_.emplace_back(std::move(entry));
  exact_.emplace(added.name, &added);
  return nullptr;
}

NameTable::Match NameTable::find(std::string_view name, bool ignoreCase) const {
  if (entries_.empty()) return {};
  if (const auto found = exact_.find(name); found != exact_.end()) return {found->second};
  if (!ignoreCase) return {};
  foldNewEntries();
  const auto found = folded_.find(foldCase(name));
  return found == folded_.end() ? Match{} : found->second.match;
}

void NameTable::foldNewEntries() const {
  auto next = std::prev(entries_.end(), static_cast<std::ptrdiff_t>(entries_.size() - foldedCount_));
  for (; next != entries_.end(); ++next, ++foldedCount_) {
    const Entry& entry = *next;
    Spellings& spellings = folded_[foldCase(entry.name)];
    (spellings.match.entry ? spellings.match.rival : spellings.match.entry) = &entry;
    if (entry.caseless) spellings.caseless = &entry;
  }
}

}  // namespace fabula::check
