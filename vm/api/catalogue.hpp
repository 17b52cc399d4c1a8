#pragma once

#include <fabula/fabula.h>

#include <mutex>

#include "vm/api/values.hpp"
#include "vm/machine/machine.hpp"

namespace fabula::api {

/// A game with the indexes that find its parts by name. Immutable.
struct Catalogue {
  explicit Catalogue(Module verified);

  std::shared_ptr<const Game> game;
  Program::ByName<std::vector<FunctionId>> routines;  ///< The game's own come before a library's.
  Program::ByName<GlobalId> globals;
  Program::ByName<MessageId> messages;
  Program::ByName<VerbId> verbs;
  Program::ByName<ClassId> classes;
  Table<ClassId, std::unordered_multimap<std::string_view, const Variable*>> fields;
  Program::ByName<ReaTypeId> reaTypes;
  Table<ReaTypeId, Program::ByName<u32>> columns;
};

/// As a binding spells it: `latent (int, string): bool`.
std::string signatureOf(const Module& module, const Function& function);
/// `coins`, `Door.Angle`.
std::string fullName(const Module& module, const Variable& variable);

/// The host's bindings, copied.
struct Bindings {
  struct Binding {
    std::string name, signature;
    FabulaCallback first = nullptr, second = nullptr;  ///< call; get and set; created and destroyed.
    void* user = nullptr;
  };
  explicit Bindings(const FabulaConfig& config);

  std::vector<Binding> functions, fields, classes;
  bool standIn;
};

/// Which binding serves each of a module's natives. Null where the VM stands in.
struct Links {
  /// Refuses with every native that has no binding of its signature.
  Links(const Module& module, const Bindings& bindings);

  const Bindings::Binding* of(const Variable& variable) const;

  Table<FunctionId, const Bindings::Binding*> functions;
  Table<ClassId, const Bindings::Binding*> classes;
  std::unordered_map<const Variable*, const Bindings::Binding*> variables;
};

}  // namespace fabula::api

struct FabulaModule {
  std::shared_ptr<const fabula::api::Catalogue> catalogue;
  /// Made when it is first asked for.
  mutable std::mutex describing;
  mutable fabula::api::Loan loan;
  mutable FabulaValue description{};
};
