#include "vm/bytecode/verifier/checker.hpp"
#include "vm/text/language_tag.hpp"

namespace fabula::verifier {

void checkWording(const Wording& wording) {
  require(languageTag(wording.language) == wording.language, "its language has no tag");
  for (const Translation& translation : wording.translations)
    require(languageTag(translation.language) == translation.language, "a translation's language has no tag");
  for (const Line& line : wording.lines) require(line.use <= Line::Use::Other, "a line is malformed");
  for (const Showing& showing : wording.showings) require(wording.lines.has(showing.line), "a line doesn't exist");
  for (const std::vector<LineId>* descriptions : {&wording.things, &wording.rooms}) {
    for (const LineId id : *descriptions) require(!id || wording.lines.has(id), "a description's line doesn't exist");
  }
}

}  // namespace fabula::verifier
