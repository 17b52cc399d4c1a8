#pragma once

#include "cli/import/glossary.hpp"
#include "cli/import/node.hpp"

namespace fabula::cli::gauss {

/// A script's JavaScript as lines of the adventure language. A statement that has no translation is a loss, and stays
/// as a comment.
std::string translateCode(const Node& code, Glossary& glossary);

}  // namespace fabula::cli::gauss
