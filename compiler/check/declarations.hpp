#pragma once

#include <vector>

#include "compiler/check/expressions.hpp"
#include "compiler/project/manifest.hpp"

/// The passes over CARL's and Scriptarin's declarations, and what each leaves for the later ones.
namespace fabula::check {

struct ClassSource {
  const ast::File* file;
  const ast::Class* syntax;
};

struct RoutineSource {
  const ast::File* file;
  const ast::Routine* syntax;
  FunctionId id;
};

struct StateSource {
  const ast::File* file;
  const ast::State* syntax;
  ClassId owner;
  u32 index;
};

/// A global, or a class's or state's variable or constant.
struct VariableSource {
  enum class Status : u8 { Untyped, BeingTyped, Typed, Done };

  const ast::File* file;
  const ast::Variable* syntax;
  ClassId owner;
  u32 state = kNone;
  GlobalId global;
  u32 field = kNone;  ///< In Class::variables, unless it is a global.
  TypeId written;     ///< None if the type follows from the value.
  Status status = Status::Typed;
};

struct Declarations {
  Context& context;
  Table<ClassId, ClassSource> classes;
  std::vector<ClassId> parentsFirst;
  std::vector<RoutineSource> routines;
  std::vector<StateSource> states;
  std::vector<VariableSource> variables;
};

// ---- declare_types.cpp

/// Classes with their parents, enums and records.
void declareTypes(Declarations& declarations);
/// Lets the rest of the game name the members of a class's enums, where nothing else has the name.
void shareEnumMembers(Declarations& declarations);

// ---- declare_routines.cpp

FunctionId addRoutine(Declarations& declarations, const ast::File& file, const ast::Routine& routine, ClassId owner,
                      u32 state = kNone);
/// A routine or an operator that belongs to no class.
void declareFreeRoutine(Declarations& declarations, const ast::File& file, const ast::Routine& routine);
/// Those that `message` declares, so that handlers are held to them.
void declareMessages(Declarations& declarations);
/// The message that a handler or gateway takes, which it may be the first to declare.
MessageId messageOf(Declarations& declarations, const ast::File& file, const ast::Routine& routine, FunctionId id);
void declareHostFunctions(Context& context, const manifest::Manifest& manifest);

// ---- declare_classes.cpp

void declareMembers(Declarations& declarations, ClassId id);

// ---- variables.cpp

void declareVariable(Declarations& declarations, const ast::File& file, const ast::Variable& variable,
                     ClassId owner = {}, u32 state = kNone);
/// Finds the types that follow from values, and the values of constants; lays out the classes; checks first values.
void checkVariables(Declarations& declarations);

// ---- tables.cpp

void declareTables(Context& context, const manifest::Manifest& manifest);

// ---- routines.cpp

/// Makes the first local `self`.
void addSelf(BodyChecker& checker, ClassId owner);
void checkRoutine(Context& context, const RoutineSource& routine);
void checkState(Context& context, const StateSource& state);

// ---- initializers.cpp

/// Fills Module::initialized and gives classes their constructors.
void orderInitializers(Declarations& declarations);

}  // namespace fabula::check
