#pragma once

#include "vm/economy/context.hpp"

/// What clauses read from the entities of one type. Results are in the context's scratch.
namespace fabula::economy {

/// An operand's value for each row.
class Values {
 public:
  /// `texts` keeps a literal string, in `scratch`.
  Values(Context& context, ReaTypeId type, const Operand& operand, Scratch& scratch, Holder& texts);

  Slot operator[](u32 row) const { return column_ != nullptr ? column_[row] : literal_; }
  double real(u32 row) const { return isInt_ ? static_cast<double>(asInt((*this)[row])) : asReal((*this)[row]); }

 private:
  const Slot* column_ = nullptr;
  Slot literal_ = 0;
  bool isInt_ = false;
};

/// The operand, a number, as a column of reals.
const Slot* realColumn(Context& context, ReaTypeId type, const Operand& operand, double factor = 1);

/// Clears the flag of each row for which the condition doesn't hold, with both its sides read from that row.
void narrow(Context& context, ReaTypeId type, const Condition& condition, std::span<u8> flags);

/// Reals that compare as the comparison's two operands do: a column for the sources, and one for the targets.
std::pair<const Slot*, const Slot*> makeKeys(Context& context, const Pairing& pairing, const Comparison& comparison);

}  // namespace fabula::economy
