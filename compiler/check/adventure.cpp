#include "compiler/check/passes.hpp"

namespace fabula::check {

void declareAdventure(Context&) {}
void checkAdventure(Context&) {}

}  // namespace fabula::check
