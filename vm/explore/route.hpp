#pragma once

#include "vm/explore/layers.hpp"

namespace fabula::explore {

/// A guide along the one way by which the search first came to the targets. It costs next to nothing, and needs no
/// finished search; but it is lost once the real game strays from that way.
Guide retrace(Graph& graph, std::shared_ptr<const Layers> targets);

}  // namespace fabula::explore
