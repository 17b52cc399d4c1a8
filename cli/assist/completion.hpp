#pragma once

#include <array>
#include <memory>

#include "cli/assist/offers.hpp"
#include "compiler/syntax/recovery/recognizer.hpp"

namespace fabula::assist {

/// Keeps what it has learnt of the grammars from one request to the next.
class Completer {
 public:
  Completions complete(const Spot& spot);

 private:
  std::array<std::unique_ptr<syntax::Recognizer>, 4> recognizers_;
};

}  // namespace fabula::assist
