#pragma once

#include "vm/save/snapshot.hpp"
#include "vm/support/history.hpp"

namespace fabula::save {

using SaveHistory = History<>;

}  // namespace fabula::save
