#include "compiler/ir/analysis.hpp"

#include <algorithm>

namespace fabula {

const References& settle(References& references) {
  std::ranges::stable_sort(references, {}, &Reference::use);
  const auto same = [](const Reference& a, const Reference& b) { return a.use == b.use; };
  references.erase(references.begin(), std::unique(references.rbegin(), references.rend(), same).base());
  std::erase_if(references, [](const Reference& each) { return !each.declaration; });
  return references;
}

}  // namespace fabula
