#pragma once

#include "vm/support/id.hpp"

namespace fabula {

/// A format's versions, as one step for each that is past, oldest first. A step tells how its version differs from the
/// next, so that nothing else needs to know any but the present:
///
///     static void fields(Row& row, auto visit);  // For each struct that it stored with other members.
///     static void upgrade(Root& root);           // Gives what was read the next version's meaning.
template <class... Steps>
struct History {
  static constexpr u32 kPresent = sizeof...(Steps) + 1;

  u32 version = kPresent;

  /// Calls `visit(member...)` with what this version stores of a struct.
  template <class Row, class Visit>
  void fields(Row& row, Visit visit) const {
    [[maybe_unused]] u32 step = 0;
    if (!(fieldsBy<Steps>(++step, row, visit) || ...)) row.fields(visit);
  }

  template <class Root>
  void upgrade([[maybe_unused]] Root& root) const {
    [[maybe_unused]] u32 step = 0;
    ((++step >= version ? Steps::upgrade(root) : void()), ...);
  }

 private:
  template <class Step, class Row, class Visit>
  bool fieldsBy([[maybe_unused]] u32 step, Row& row, Visit& visit) const {
    if constexpr (requires { Step::fields(row, visit); }) {
      if (step < version) return false;
      Step::fields(row, visit);
      return true;
    }
    return false;
  }
};

}  // namespace fabula
