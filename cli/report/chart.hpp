#pragma once

#include "vm/explore/chart.hpp"

/// A puzzle dependency chart in each of its formats.
namespace fabula::cli {

std::string chartAsDot(const Module& module, const explore::Chart& chart);
std::string chartAsMermaid(const explore::Chart& chart);
std::string chartAsJson(const Module& module, const explore::Chart& chart);

}  // namespace fabula::cli
