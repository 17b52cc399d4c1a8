#include "compiler/syntax/recovery/recovery.hpp"

namespace fabula::syntax {

void repair(Input&, Entry) {}

}  // namespace fabula::syntax
