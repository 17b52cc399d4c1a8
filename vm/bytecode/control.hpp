#pragma once

#include "vm/bytecode/function.hpp"

namespace fabula {

/// Whether the next instruction can follow this one.
inline bool fallsThrough(Op op) {
  switch (op) {
    case Op::Jump:
    case Op::Loop:
    case Op::Return:
    case Op::Goto:
    case Op::GoBack:
    case Op::Fork:
    case Op::EndBranch:
    case Op::Break:
    case Op::LeaveScript: return false;
    default: return true;
  }
}

}  // namespace fabula
