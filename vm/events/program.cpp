#include "vm/events/program.hpp"

#include <algorithm>
#include <random>

#include "vm/heap/ascii.hpp"

namespace fabula {
namespace {

void indexFunctions(Program& program) {
  const Module& module = program.module;
  program.functions.reserve(module.functions.size());
  for (const Function& function : module.functions) {
    Program::FunctionInfo info;
    for (const TypeId type : function.parameters) info.parameterSlots += slotCount(module.types, type);
    for (u32 index = 0; index < function.registers.size(); ++index) {
      if (module.types[function.registers[index]].isCounted()) info.counted.push_back(index);
    }
    info.localSlots = localSlots(module, function);
    u32 next = 0;
    for (const ScriptLocal& local : function.scriptLocals) {
      for (u32 left = slotCount(module.types, module.globals[local.variable].type); left > 0; --left, ++next) {
        if (local.parameter) info.arguments.push_back(next);
      }
    }
    program.functions.add(std::move(info));
  }
}

void indexMessages(Program& program) {
  const Module& module = program.module;
  for (const MessageId id : module.messages.ids()) {
    Program::MessageInfo info{.slots = slotTypes(module, module.messages[id].parameters)};
    info.counted = std::ranges::any_of(info.slots, [&](TypeId type) { return module.types[type].isCounted(); });
    if (info.slots.empty()) program.parameterlessMessages.emplace(asciiLower(module.messages[id].name), id);
    program.messages.add(std::move(info));
  }
}

void prepareFields(const Module& module, const Class& type, Program::ClassInfo& info) {
  info.prefix = type.name + '#';
  info.fresh.resize(info.slots.size());
  info.fresh[kSpeedSlot] = realSlot(100);
  for (u32 slot = 0; slot < info.slots.size(); ++slot) {
    if (module.types[info.slots[slot]].isCounted()) info.counted.push_back(slot);
  }
  for (u32 at = 0; at < type.variables.size(); ++at) {
    const Variable& variable = type.variables[at];
    const Value& value = variable.initial;
    if (value.kind == Value::Kind::None || variable.slot == kNameSlot) continue;
    if (variable.type == kInt || variable.type == kBool) {
      info.fresh[variable.slot] = intSlot(value.integer);
    } else if (variable.type == kReal) {
      info.fresh[variable.slot] = realSlot(value.number());
    } else if (variable.type == kPoint) {
      storePoint(&info.fresh[variable.slot], value.point);
    } else {
      info.composite.push_back(at);
    }
  }
}

Heap::Seed secretSeed() {
  std::random_device source;
  Heap::Seed seed{};
  for (u64& word : seed) word = u64{source()} << 32 | source();
  return seed;
}

/// Only a game that has dictionaries needs a secret, and only one that takes texts apart needs letters.
Heap firstHeap(const Module& module) {
  const bool hashes = std::ranges::count(module.types, TypeKind::Dictionary, &Type::kind) > 0;
  Heap heap = hashes ? Heap(module.types, secretSeed()) : Heap(module.types);
  const auto takesLetters = [](const Instruction& in) {
    return in.op == Op::Builtin &&
           (static_cast<Builtin>(in.a) == Builtin::Letter || static_cast<Builtin>(in.a) == Builtin::Substring);
  };
  if (std::ranges::any_of(module.functions,
                          [&](const Function& function) { return std::ranges::any_of(function.code, takesLetters); }))
    heap.makeLetters();
  return heap;
}

void indexClasses(Program& program) {
  const Module& module = program.module;
  program.classes.resize(module.classes.size());
  for (const ClassId id : module.classes.ids()) {
    const Class& type = module.classes[id];
    program.classes[id].slots = slotTypes(module, type.variables);
    prepareFields(module, type, program.classes[id]);
    if (type.parent) program.classes[type.parent].children.push_back(id);
    for (ClassId at = id; at; at = module.classes[at].parent) program.classes[id].native |= module.classes[at].native;
    const auto listen = [&](const std::vector<Reaction>& reactions) {
      for (const Reaction& reaction : reactions) {
        std::vector<ClassId>& listeners = program.messages[reaction.message].listeners;
        if (reaction.handler && (listeners.empty() || listeners.back() != id)) listeners.push_back(id);
      }
    };
    listen(type.reactions);
    for (const ClassState& state : type.states) listen(state.reactions);
  }
}

std::ptrdiff_t stars(const Trigger& trigger) { return std::ranges::count(trigger.objects, ThingId()); }

void indexTrigger(Program& program, TriggerRef ref) {
  const Trigger& trigger = program.trigger(ref);
  switch (trigger.kind) {
    case Trigger::Kind::Sentence: {
      Program::VerbInfo& verb = program.verbs[trigger.verb];
      verb.takesTwo |= trigger.objects.size() == 2;
      const ThingId first = trigger.objects.empty() ? ThingId() : trigger.objects[0];
      (stars(trigger) > 0 || trigger.exit ? verb.fallbacks : verb.byFirstObject[first]).push_back(ref);
      break;
    }
    case Trigger::Kind::AnySentence: program.anySentence.push_back(ref); break;
    case Trigger::Kind::Event:
      program.events[trigger.event].triggers.push_back(ref);
      if (!trigger.earlier.empty()) program.chains.push_back(ref);
      break;
    case Trigger::Kind::Enter: program.rooms[trigger.room].enter.push_back(ref); break;
    case Trigger::Kind::Leave: program.rooms[trigger.room].leave.push_back(ref); break;
    case Trigger::Kind::Timer: break;
  }
}

void indexStory(Program& program) {
  const Module& module = program.module;
  for (u32 index = 0; index < module.events.size(); ++index) {
    const Event& event = module.events[index];
    program.events[event.name] = {index, event.action, event.message};
  }
  for (const Room& room : module.rooms) program.rooms.add({Floor(room)});
  for (const ThingId id : module.things.ids()) {
    const Thing& thing = module.things[id];
    program.things.emplace(thing.name, id);
    if (thing.floorOf) {
      program.rooms[thing.floorOf].pieces.push_back(id);
    } else if (shortName(thing.name) != thing.name) {
      program.namesakes[std::string(shortName(thing.name))].push_back(id);
    }
  }
  program.switchesPlayer = switchesPlayer(module);
  for (const LineId id : module.wording.lines.ids()) {
    const Line& line = module.wording.lines[id];
    if (line.use == Line::Use::Description && !line.id.empty()) program.descriptions.emplace(line.id, id);
  }
  program.verbs.resize(module.verbs.size());
  for (const ScriptId script : module.scripts.ids()) {
    for (u32 index = 0; index < module.scripts[script].triggers.size(); ++index) indexTrigger(program, {script, index});
  }
  for (Program::VerbInfo& verb : program.verbs) {
    std::ranges::stable_sort(verb.fallbacks, {}, [&](TriggerRef ref) { return stars(program.trigger(ref)); });
  }
}

void indexSprites(Program& program) {
  if (!program.module.production) return;
  for (const Scene& scene : program.module.production->scenes) {
    for (const Sprite& sprite : scene.sprites) {
      std::vector<Program::SpriteInfo>& namesakes = program.sprites[sprite.name];
      namesakes.push_back({&scene, &sprite, namesakes.empty() ? sprite.name : scene.name + '/' + sprite.name});
    }
  }
}

}  // namespace

Program::Program(Module verified)
    : module(std::move(verified)),
      economy(module),
      heap(firstHeap(module)),
      globalSlots(slotTypes(module, module.globals)) {
  texts.reserve(module.texts.size());
  for (const std::string& text : module.texts) {
    texts.push_back(heap.makeString(text));
    codePointsOf(heap, texts.back());
  }
  for (const Type& type : module.types) {
    dictionaries.emplace_back();
    if (type.kind == TypeKind::Dictionary) dictionaries.back().emplace(module.types, TypeId(type.of));
  }
  indexFunctions(*this);
  tolls = findTolls(module);
  indexMessages(*this);
  indexClasses(*this);
  indexStory(*this);
  indexSprites(*this);
}

}  // namespace fabula
