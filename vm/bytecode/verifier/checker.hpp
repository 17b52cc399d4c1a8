#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "vm/bytecode/module.hpp"

namespace fabula::verifier {

struct Fault {
  std::string message;
};

[[noreturn]] void refuse(std::string_view why);
inline void require(bool holds, const char* otherwise) {
  if (!holds) refuse(otherwise);
}

/// Runs a check, and puts `what` and the name in front of its fault.
void within(std::string_view what, std::string_view name, const std::function<void()>& check);

/// What the checks know of a module. Each question takes constant time, or draws on an allowance that grows with the
/// module, so that tables which refer to each other many times over can't make verifying slow.
class Checker {
 public:
  /// Checks the types, and that the classes form trees.
  explicit Checker(const Module& checked);

  const Module& module;

  void allow(u64 work) { allowance_ += work * kWorkPerItem; }
  void spend(u64 work);

  const Type& type(TypeId id) const;
  const Function& function(FunctionId id) const;
  const Class& classOf(ClassId id) const;
  const Message& message(MessageId id) const;
  const ReaType& reaType(ReaTypeId id) const;

  /// A type that a variable, a member or an element can have.
  const Type& valueType(TypeId id) const;
  bool expands(ClassId child, ClassId ancestor) const;
  bool assignable(TypeId from, TypeId to);

  std::span<const TypeId> globalSlots();
  /// The built-in fields for none.
  std::span<const TypeId> fieldSlots(ClassId id);
  std::span<const TypeId> columnSlots(ReaTypeId id);

 private:
  static constexpr u64 kWorkPerItem = 4 * u64{kMaxRecordSlots};

  const Type& entryOf(const Type& dictionary) const;
  void checkTypes() const;
  void checkType(TypeId id) const;
  void numberClasses();
  template <class Row>
  std::span<const TypeId> layOutRows(const std::vector<Row>& rows, std::vector<TypeId>& slots);

  u64 allowance_ = u64{1} << 26;
  std::vector<u32> enter_, leave_;  ///< A class's subclasses are numbered between these.
  std::vector<TypeId> globals_;
  std::vector<std::vector<TypeId>> fields_, columns_;
};

/// All but the functions' bodies.
void checkTables(Checker& checker);
void checkSignature(Checker& checker, const Function& function);
void checkWording(const Wording& wording);
/// `snippet` is the one whose function it is, if any.
void checkBody(Checker& checker, const Function& function, const Snippet* snippet = nullptr);

}  // namespace fabula::verifier
