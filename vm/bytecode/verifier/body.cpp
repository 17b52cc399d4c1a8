#include <fmt/core.h>

#include <algorithm>

#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/traits.hpp"
#include "vm/bytecode/verifier/checker.hpp"

namespace fabula::verifier {
namespace {

constexpr std::size_t kMaxRegisters = std::size_t{1} << 24;

bool isPlainBits(TypeKind kind) {
  return kind == TypeKind::Int || kind == TypeKind::Bool || kind == TypeKind::Enum || kind == TypeKind::Thing ||
         kind == TypeKind::Room || kind == TypeKind::Direction || kind == TypeKind::Routine;
}

bool isCodePointStart(std::string_view text, u32 at) { return at == text.size() || (text[at] & 0xC0) != 0x80; }

class Body {
 public:
  Body(Checker& checker, const Function& function, const Snippet* snippet)
      : checker_(checker),
        module_(checker.module),
        function_(function),
        textCount_(module_.texts.size() + (snippet != nullptr ? snippet->texts.size() : 0)),
        lineCount_(module_.wording.lines.size() + (snippet != nullptr ? snippet->lines.size() : 0)) {}

  void check() {
    require(function_.registers.size() <= kMaxRegisters, "it has too many registers");
    for (const TypeId type : function_.registers) {
      const std::vector<TypeId>& slots = checker_.type(type).slots;
      require(slots.size() == 1 && slots[0] == type, "a register's type isn't a scalar");
    }
    require(function_.native || !function_.code.empty(), "it has no code");
    require(function_.locations.size() == function_.code.size(), "it lacks a position for each instruction");
    require(!function_.lists.empty() && function_.lists[0] == 0, "its first list isn't the empty one");
    for (const Place& each : function_.places) place(each);
    for (const Statement& each : function_.statements) statement(each);
    for (const Local& each : function_.locals) local(each);
    for (const ScriptLocal& each : function_.scriptLocals) local(each);
    findRegions();
    for (at_ = 0; at_ < function_.code.size(); ++at_) {
      try {
        instruction(function_.code[at_]);
      } catch (Fault& fault) {
        fault.message = fmt::format("at instruction {}, {}", at_, fault.message);
        throw;
      }
    }
  }

 private:
  TypeId typeOf(u32 reg) const {
    require(reg < function_.registers.size(), "a register doesn't exist");
    return function_.registers[reg];
  }
  const Type& rowOf(u32 reg) const { return module_.types[typeOf(reg)]; }
  void hasType(u32 reg, TypeId type) const { require(typeOf(reg) == type, "a register has the wrong type"); }
  const Type& hasKind(u32 reg, TypeKind kind) const {
    require(rowOf(reg).kind == kind, "a register has the wrong type");
    return rowOf(reg);
  }
  void written(u32 reg) const {
    typeOf(reg);
    require(reg != 0 || !function_.owner, "self is written");
  }
  void flows(TypeId from, TypeId to) { require(checker_.assignable(from, to), "a value doesn't fit where it goes"); }

  std::span<const u32> list(u32 start) {
    const std::vector<u32>& lists = function_.lists;
    require(start < lists.size() && lists[start] < lists.size() - start, "a list is out of range");
    checker_.spend(lists[start]);
    return function_.list(start);
  }

  /// The registers of a list hold values of these types, end to end.
  void passes(u32 start, std::span<const TypeId> types) {
    std::span<const u32> registers = list(start);
    for (const TypeId type : types) {
      const std::vector<TypeId>& slots = module_.types[type].slots;
      require(slots.size() <= registers.size(), "a list is too short");
      for (std::size_t i = 0; i < slots.size(); ++i) flows(typeOf(registers[i]), slots[i]);
      registers = registers.subspan(slots.size());
    }
    require(registers.empty(), "a list is too long");
  }
  void passes(u32 start, TypeId type) { passes(start, std::span(&type, 1)); }

  void receives(u32 start, TypeId type) {
    const std::span<const u32> registers = list(start);
    const std::vector<TypeId>& slots = module_.types[type].slots;
    require(registers.size() == slots.size(), "a result has the wrong size");
    for (std::size_t i = 0; i < slots.size(); ++i) flows(slots[i], typeOf(registers[i]));
  }

  std::span<const TypeId> rootSlots(const Place& row) {
    switch (row.root) {
      case Place::Root::Register: return function_.registers;
      case Place::Root::Global: return checker_.globalSlots();
      case Place::Root::Field: return checker_.fieldSlots(ClassId(hasKind(row.base, TypeKind::Entity).of));
      case Place::Root::Reference: return module_.types[TypeId(hasKind(row.base, TypeKind::Reference).of)].slots;
    }
    refuse("a place's root is unknown");
  }

  void place(const Place& row) {
    std::span<const TypeId> slots = rootSlots(row);
    u32 offset = row.offset;
    const std::span<const u32> steps = list(row.steps);
    require(steps.size() % 2 == 0, "a place has half a step");
    for (std::size_t i = 0; i < steps.size(); i += 2) {
      require(offset < slots.size() && module_.types[slots[offset]].isCollection(),
              "a place steps into what isn't an array");
      hasType(steps[i], kInt);
      const Type& element = module_.types[TypeId(module_.types[slots[offset]].of)];
      slots = element.slots;
      offset = steps[i + 1];
      require(!element.isEntry() || offset > slotCount(module_.types, keyOfEntry(element)),
              "a place leads to a dictionary's key");
    }
    const std::vector<TypeId>& wanted = checker_.valueType(row.type).slots;
    require(offset <= slots.size() && wanted.size() <= slots.size() - offset &&
                std::equal(wanted.begin(), wanted.end(), slots.begin() + offset),
            "a place doesn't hold its type");
  }

  void statement(const Statement& row) const {
    require(row.kind <= Statement::Kind::Option && row.begin <= row.end, "a statement is malformed");
    if (row.location.file >= module_.files.size()) return;
    const std::string& text = module_.files[row.location.file].text;
    require(row.end > text.size() || (isCodePointStart(text, row.begin) && isCodePointStart(text, row.end)),
            "a statement starts or ends inside a character");
  }

  void local(const Local& row) const {
    const std::vector<TypeId>& slots = checker_.type(row.type).slots;
    require(!slots.empty() && u64{row.first} + slots.size() <= function_.registers.size() &&
                std::equal(slots.begin(), slots.end(), function_.registers.begin() + row.first),
            "a local doesn't match its registers");
    require(row.begin <= row.end && row.end <= function_.code.size(), "a local's scope is out of range");
  }

  void local(const ScriptLocal& row) {
    require(
        inScript() && module_.globals.has(row.variable) && module_.globals[row.variable].kind == Variable::Kind::Local,
        "a script's local has no variable");
    checker_.spend(checker_.valueType(module_.globals[row.variable].type).slots.size());
    require(row.begin <= row.end && row.end <= function_.code.size(), "a local's scope is out of range");
  }

  /// A region is the whole body, or a fork's branch without the forks inside it. It is known by its first instruction,
  /// and only a Fork enters one and only a Break or an ending leaves it.
  void findRegions() {
    struct Open {
      u32 start, end;
    };
    const auto size = static_cast<u32>(function_.code.size());
    std::vector<Open> open{{0, size}};
    regionOf_.resize(size);
    forkAt_.assign(function_.forks.size(), kNone);
    for (u32 at = 0; at < size; ++at) {
      while (open.back().end == at) open.pop_back();
      regionOf_[at] = open.back().start;
      const Instruction& in = function_.code[at];
      if (in.op != Op::Fork) continue;
      require(in.a < forkAt_.size() && forkAt_[in.a] == kNone, "a fork doesn't exist, or is started twice");
      forkAt_[in.a] = at;
      const Fork& fork = function_.forks[in.a];
      require(fork.kind <= Fork::Kind::Cutscene && (fork.kind < Fork::Kind::Loop || fork.branches.size() == 1),
              "a fork's kind doesn't suit its branches");
      require(fork.next < open.back().end, "a fork isn't inside the one around it");
      u32 end = fork.next;
      for (auto branch = fork.branches.rbegin(); branch != fork.branches.rend(); ++branch) {
        require(branch->start < end, "a fork's branches are out of order");
        open.push_back({branch->start, end});
        end = branch->start;
      }
      require(end == at + 1, "a fork's branches don't follow it");
    }
    require(std::ranges::count(forkAt_, kNone) == 0, "a fork is never started");
  }

  void reaches(u32 target) const {
    require(target < regionOf_.size() && regionOf_[target] == regionOf_[at_], "control leaves its function or branch");
  }

  void operand(Role role, u32 value) {
    if (role >= Role::Out && role <= Role::OutEntity) written(value);
    switch (role) {
      case Role::None: return require(value == 0, "an unused operand isn't zero");
      case Role::Out:
      case Role::In: typeOf(value); return;
      case Role::OutInt:
      case Role::InInt: return hasType(value, kInt);
      case Role::OutReal:
      case Role::InReal: return hasType(value, kReal);
      case Role::OutBool:
      case Role::InBool: return hasType(value, kBool);
      case Role::OutString:
      case Role::InString: return hasType(value, kString);
      case Role::OutEntity:
      case Role::InEntity: hasKind(value, TypeKind::Entity); return;
      case Role::OutList:
        for (const u32 reg : list(value)) written(reg);
        return;
      case Role::InList: list(value); return;
      case Role::Place:
        require(value < function_.places.size(), "a place doesn't exist");
        return checker_.spend(function_.lists[function_.places[value].steps]);
      case Role::Label:
        reaches(value);
        return require((value <= at_) == (function_.code[at_].op == Op::Loop),
                       "only a Loop goes backwards, and it must");
      case Role::Fork: return require(value < function_.forks.size(), "a fork doesn't exist");
      case Role::Statement: return require(value < function_.statements.size(), "a statement doesn't exist");
      case Role::Text: return require(value < textCount_, "a text doesn't exist");
      case Role::Line: return require(value < lineCount_, "a line doesn't exist");
      case Role::Type: checker_.valueType(TypeId(value)); return;
      case Role::Function: checker_.function(FunctionId(value)); return;
      case Role::Class: checker_.classOf(ClassId(value)); return;
      case Role::Message: checker_.message(MessageId(value)); return;
      case Role::ReaType: checker_.reaType(ReaTypeId(value)); return;
      case Role::Builtin: return require(value < builtins().size(), "a built-in doesn't exist");
      case Role::Number: return;
    }
  }

  bool inScript() const { return function_.kind == Function::Kind::Script; }

  void instruction(const Instruction& in) {
    require(static_cast<u8>(in.op) < opcodes().size(), "the opcode is unknown");
    const OpInfo& info = infoOf(in.op);
    operand(info.a, in.a);
    operand(info.b, in.b);
    operand(info.c, in.c);
    if (fallsThrough(in.op)) reaches(at_ + 1);
    if (hasTrait(in.op, kInScripts)) require(inScript(), "only a script has this instruction");
    values(in);
    places(in);
    control(in);
    entities(in);
    economy(in);
    collections(in);
  }

  void constant(const Instruction& in) {
    const Type& type = rowOf(in.a);
    const auto below = [&](u64 limit) { require(in.constantBits() < limit, "a constant is out of its type's range"); };
    switch (type.kind) {
      case TypeKind::Int:
      case TypeKind::Real: return;
      case TypeKind::Bool: return below(2);
      case TypeKind::Enum: return below(type.members.size());
      case TypeKind::Thing: return below(module_.things.size() + 1);
      case TypeKind::Room: return below(module_.rooms.size() + 1);
      case TypeKind::Direction: return below(kDirections.size());
      case TypeKind::Routine:
        below(module_.functions.size() + 1);
        checker_.spend(type.members.size());
        return require(in.b == 0 || canHold(type, module_.functions[FunctionId(in.b - 1)],
                                            [&](TypeId from, TypeId to) { return checker_.assignable(from, to); }),
                       "a routine doesn't fit its register");
      default: refuse("the register's type has no constants");
    }
  }

  void values(const Instruction& in) {
    switch (in.op) {
      case Op::Constant: return constant(in);
      case Op::Move: return flows(typeOf(in.b), typeOf(in.a));
      case Op::EqualBits:
        require(isPlainBits(rowOf(in.b).kind), "the type isn't compared by its bits");
        return hasType(in.c, typeOf(in.b));
      case Op::LessInt:
      case Op::AtMostInt:
        require(typeOf(in.b) == kInt || rowOf(in.b).kind == TypeKind::Enum, "the type has no order");
        return hasType(in.c, typeOf(in.b));
      case Op::EqualDeep: {
        const TypeKind kind = rowOf(in.b).kind;
        require(kind == TypeKind::Entity || kind == TypeKind::ReaEntity || rowOf(in.b).isCollection(),
                "the type isn't compared in depth");
        return require(
            checker_.assignable(typeOf(in.b), typeOf(in.c)) || checker_.assignable(typeOf(in.c), typeOf(in.b)),
            "the operands' types differ");
      }
      case Op::Line:
        for (const u32 reg : list(in.c)) {
          const TypeId type = typeOf(reg);
          require(type == kInt || type == kReal || type == kString || type == kThing || type == kRoom,
                  "a placeholder has the wrong type");
        }
        return;
      case Op::ToText: return passes(in.c, TypeId(in.b));
      case Op::Convert:
        hasKind(typeOf(in.a) == kInt ? in.b : in.a, TypeKind::Enum);
        return hasType(typeOf(in.a) == kInt ? in.a : in.b, kInt);
      default: return;
    }
  }

  const Place& changed(u32 index) const {
    const Place& row = function_.places[index];
    if (row.root == Place::Root::Register) written(row.offset);
    return row;
  }

  TypeId scalarAt(const Place& row) const {
    require(module_.types[row.type].slots.size() == 1, "a place isn't one slot");
    return module_.types[row.type].slots[0];
  }

  TypeId elementAt(const Place& row) const {
    require(module_.types[row.type].kind == TypeKind::Array, "a place isn't an array");
    return TypeId(module_.types[row.type].of);
  }

  void native(const Place& row) const {
    require(function_.lists[row.steps] == 0, "a native place has steps");
    const std::vector<Variable>* variables = &module_.globals;
    if (row.root != Place::Root::Global) {
      require(row.root == Place::Root::Field && rowOf(row.base).of != kNone, "a native place is no global or field");
      variables = &module_.classes[ClassId(rowOf(row.base).of)].variables;
    }
    const auto found = std::ranges::lower_bound(*variables, row.offset, {}, &Variable::slot);
    require(found != variables->end() && found->slot == row.offset && found->type == row.type && found->native,
            "no native variable starts at the place");
  }

  void places(const Instruction& in) {
    switch (in.op) {
      case Op::Load: return flows(scalarAt(function_.places[in.b]), typeOf(in.a));
      case Op::Store: return flows(typeOf(in.b), scalarAt(changed(in.a)));
      case Op::Length:
        return require(module_.types[function_.places[in.b].type].isCollection(), "a place isn't an array");
      case Op::Resize: elementAt(changed(in.a)); return;
      case Op::Append: return passes(in.b, elementAt(changed(in.a)));
      case Op::Refer:
        return require(hasKind(in.a, TypeKind::Reference).of == changed(in.b).type.index,
                       "a reference has the wrong type");
      case Op::FetchNative:
      case Op::FlushNative: return native(function_.places[in.a]);
      default: return;
    }
  }

  TypeId keyOf(TypeId dictionary) const {
    require(module_.types[dictionary].kind == TypeKind::Dictionary, "a key is sought in what isn't a dictionary");
    return keyOfDictionary(module_.types, dictionary);
  }

  void collections(const Instruction& in) {
    switch (in.op) {
      case Op::Find:
      case Op::Lookup: return passes(in.c, keyOf(function_.places[in.b].type));
      case Op::Enter:
      case Op::Remove: return passes(in.b, keyOf(changed(in.a).type));
      case Op::KeyAt: return receives(in.c, keyOf(typeOf(in.a)));
      case Op::Insert: return passes(in.c, elementAt(changed(in.a)));
      case Op::Delete: elementAt(changed(in.a)); return;
      case Op::Extend: elementAt(changed(in.a)); return flows(typeOf(in.b), function_.places[in.a].type);
      case Op::Slice:
        hasKind(in.b, TypeKind::Array);
        flows(typeOf(in.b), typeOf(in.a));
        return passes(in.c, std::array{kInt, kInt});
      default: return;
    }
  }

  void callValue(const Instruction& in) {
    const Type& routine = module_.types[TypeId(in.a)];
    require(routine.kind == TypeKind::Routine, "what is called is no routine");
    checker_.spend(routine.members.size());
    std::vector<TypeId> passed = parametersOf(routine);
    passed.emplace_back(in.a);
    passes(in.b, passed);
    receives(in.c, TypeId(routine.of));
  }

  void call(const Instruction& in) {
    const Function& callee = module_.functions[FunctionId(in.a)];
    require(callee.kind != Function::Kind::Script, "a script is called");
    require(!callee.latent || (function_.latent && !inScript()), "a latent function is called where nothing may wait");
    require(in.op == Op::Call || callee.method != kNone, "the function is no method");
    passes(in.b, callee.parameters);
    receives(in.c, callee.result);
  }

  TypeId typeOfLetter(char letter) {
    const TypeId type = signatureType(module_, letter);
    checker_.spend(type.index);
    checker_.valueType(type);
    return type;
  }

  void builtin(const Instruction& in) {
    const BuiltinInfo& info = infoOf(static_cast<Builtin>(in.a));
    require(!info.is(kLowered), "no module holds this built-in");
    require(!info.is(kWaits) || (function_.latent && (!inScript() || info.home == BuiltinHome::Adventure)),
            "the built-in waits where it may not");
    std::vector<TypeId> parameters;
    for (const char letter : info.parameters) parameters.push_back(typeOfLetter(letter));
    passes(in.b, parameters);
    receives(in.c, info.result.empty() ? kVoid : typeOfLetter(info.result[0]));
  }

  void control(const Instruction& in) {
    switch (in.op) {
      case Op::Call:
      case Op::CallMethod: return call(in);
      case Op::CallValue: return callValue(in);
      case Op::Builtin: return builtin(in);
      case Op::Return: require(!inScript(), "a script returns"); return passes(in.a, function_.result);
      case Op::Run:
      case Op::GotoScript:
        return require(module_.functions[FunctionId(in.a)].kind == Function::Kind::Script, "the function is no script");
      case Op::Break:
        return require(forkAt_[in.a] < at_ && at_ < function_.forks[in.a].next, "the fork doesn't enclose its Break");
      default: return;
    }
  }

  void holdsClass(TypeId type, u32 given) const {
    const Type& row = module_.types[type];
    require(row.kind == TypeKind::Entity && (row.of == kNone || checker_.expands(ClassId(given), ClassId(row.of))),
            "a register can't hold the class");
  }

  void entities(const Instruction& in) {
    switch (in.op) {
      case Op::Create:
      case Op::Spawn:
        require(module_.classes[ClassId(in.b)].kind != Class::Kind::Abstract, "an abstract class is spawned");
        return holdsClass(typeOf(in.a), in.b);
      case Op::FirstOfClass: return holdsClass(typeOf(in.a), in.b);
      case Op::FirstsOfClass:
      case Op::AllOfClass: return holdsClass(TypeId(hasKind(in.a, TypeKind::Array).of), in.b);
      case Op::Goto:
      case Op::GoBack:
        require(function_.owner && hasKind(0, TypeKind::Entity).of == function_.owner.index, "there is no self");
        return require(in.op == Op::GoBack || in.a == kNone || in.a < module_.classes[function_.owner].states.size(),
                       "a state doesn't exist");
      case Op::Send:
        require(checker_.assignable(typeOf(in.b), kEntity) || checker_.assignable(typeOf(in.b), kEntityArray),
                "a message goes to what isn't an entity");
        [[fallthrough]];
      case Op::SendToClass: return passes(in.c, module_.messages[MessageId(in.a)].parameters);
      default: return;
    }
  }

  TypeId column(u32 type, u32 slot) {
    const std::span<const TypeId> slots = checker_.columnSlots(ReaTypeId(type));
    require(slot < slots.size(), "an REA field doesn't exist");
    return slots[slot];
  }

  void economy(const Instruction& in) {
    switch (in.op) {
      case Op::ReaLoad: return flows(column(hasKind(in.b, TypeKind::ReaEntity).of, in.c), typeOf(in.a));
      case Op::ReaStore: return flows(typeOf(in.b), column(hasKind(in.a, TypeKind::ReaEntity).of, in.c));
      case Op::ReaSum:
        require(typeOf(in.a) == kInt || typeOf(in.a) == kReal, "a sum isn't a number");
        return hasType(in.a, column(in.b, in.c));
      case Op::ReaDestroy:
      case Op::ReaNamed: hasKind(in.a, TypeKind::ReaEntity); return;
      case Op::ReaSpawn:
        return require(hasKind(in.a, TypeKind::ReaEntity).of == in.b, "a register can't hold the type");
      case Op::ReaFirsts: {
        const Type& element = module_.types[TypeId(hasKind(in.a, TypeKind::Array).of)];
        return require(element.kind == TypeKind::ReaEntity && element.of == in.b, "a register can't hold the type");
      }
      default: return;
    }
  }

  Checker& checker_;
  const Module& module_;
  const Function& function_;
  std::size_t textCount_, lineCount_;
  std::vector<u32> regionOf_, forkAt_;
  u32 at_ = 0;
};

}  // namespace

void checkBody(Checker& checker, const Function& function, const Snippet* snippet) {
  Body(checker, function, snippet).check();
}

}  // namespace fabula::verifier
