#include "vm/events/lines.hpp"

#include <algorithm>

#include "vm/events/builtins.hpp"
#include "vm/events/costs.hpp"

namespace fabula {
namespace {

std::string constantLine(const Runtime& runtime, LineId id, const Localizer& language) {
  std::string text;
  language.render(runtime.module.wording.lines[id], id, {}, runtime.options.maxMemory, text);
  return text;
}

struct FoundDescription {
  LineId line;
  const Description* set = nullptr;  ///< If a script has changed it.
};

FoundDescription findDescription(const Runtime& runtime, TypeId type, Slot subject) {
  const auto find = [&]<class Key>(const std::map<Key, Description>& set, const std::vector<LineId>& declared) {
    const Key key = asId<Key>(subject);
    if (const auto found = set.find(key); found != set.end())
      return FoundDescription{found->second.shown.line, &found->second};
    return FoundDescription{key.index < declared.size() ? declared[key.index] : LineId()};
  };
  const Stage& stage = runtime.state.stage;
  const Wording& wording = runtime.module.wording;
  return type == kThing ? find(stage.descriptions, wording.things) : find(stage.roomDescriptions, wording.rooms);
}

std::string describedAs(const Runtime& runtime, FoundDescription found, const auto& declared) {
  if (found.line && !runtime.localizer.isSource()) {
    std::optional<std::string> words =
        wordsOf(runtime, found.set != nullptr ? found.set->shown : ShownLine{found.line}, runtime.localizer);
    if (words) return std::move(*words);
  }
  if (found.set != nullptr) return found.set->text;
  return declared.description.empty() ? std::string(shortName(declared.name)) : declared.description;
}

/// The line of a filling that is a description, if the game still has it. Such a filling is a list: that line's id, any
/// fillings of its own, and its text.
LineId describedBy(const Runtime& runtime, const Value& filling) {
  if (filling.kind != Value::Kind::List || filling.items.size() < 2) return {};
  const auto found = runtime.program.descriptions.find(filling.items[0].text);
  return found != runtime.program.descriptions.end() ? found->second : LineId();
}

void fill(Value& filling, const Filler& filler) {
  using enum Value::Kind;
  filling.kind = filler.kind == Filler::Kind::Text ? String : filler.kind == Filler::Kind::Int ? Int : Real;
  filling.integer = filler.integer;
  filling.point.x = filler.real;
  filling.text.append(filler.text);
}

Filler fillerOf(const Value& filling) {
  if (filling.kind == Value::Kind::Int) return {Filler::Kind::Int, filling.integer};
  if (filling.kind == Value::Kind::Real) return {.kind = Filler::Kind::Real, .real = filling.number()};
  return {.text = filling.items.empty() ? filling.text : filling.items.back().text};
}

/// Frees a string, whatever happens.
class HeldText {
 public:
  HeldText(Heap& heap, std::string_view text) : heap_(heap), slot_(heap.makeString(text)) {}
  HeldText(const HeldText&) = delete;
  ~HeldText() { heap_.release(slot_); }
  Slot operator*() const { return slot_; }

 private:
  Heap& heap_;
  Slot slot_;
};

}  // namespace

Slot makeLine(Runtime& runtime, LineId id, const Function& function, const Slot* registers,
              std::span<const u32> operands) {
  const Table<LineId, Line>& lines = runtime.module.wording.lines;
  const Work& work = runtime.state.work;
  const Line& line = lines.has(id) ? lines[id]
                                   : work.snippets[work.frames.back().function.index - runtime.module.functions.size()]
                                         ->lines[id.index - lines.size()];
  const bool heard = runtime.traces(Options::Trace::Speech) || runtime.options.offerRequests;
  const bool staysOnShow =
      line.use == Line::Use::Spoken ? heard : line.use == Line::Use::Option || line.use == Line::Use::Description;
  auto& [fillers, text, made] = runtime.lineMaking;
  std::vector<Value>& fillings = made.fillings.items;
  if (staysOnShow) {
    made.line = id;
    made.fillings.kind = Value::Kind::Record;
    made.fillings.keys = line.placeholders;
    fillings.clear();
    fillings.reserve(line.placeholders.size());
  }
  fillers.clear();
  for (const u32 operand : operands) {
    const TypeId type = function.registers[operand];
    const Slot slot = registers[operand];
    if (type == kThing || type == kRoom) {
      const auto [description, set] = staysOnShow ? findDescription(runtime, type, slot) : FoundDescription();
      if (!description || lines[description].id.empty() || fillings.empty()) continue;
      const bool constant = lines[description].placeholders.empty() && !runtime.localizer.isSource();
      fillings.back() = Value::ofList(
          {Value::ofString(lines[description].id),
           constant ? Value::ofString(constantLine(runtime, description, runtime.program.source)) : fillings.back()});
      // Only one deep, or a description that is made of itself would keep all of its past.
      const auto isDeep = [](const Value& inner) { return inner.items.size() > 2; };
      if (set != nullptr && !set->shown.fillings.items.empty() &&
          std::ranges::none_of(set->shown.fillings.items, isDeep))
        fillings.back().items.insert(fillings.back().items.begin() + 1, set->shown.fillings);
      continue;
    }
    fillers.push_back(type == kInt    ? Filler{Filler::Kind::Int, asInt(slot)}
                      : type == kReal ? Filler{.kind = Filler::Kind::Real, .real = asReal(slot)}
                                      : Filler{.text = runtime.state.heap.text(slot)});
    if (fillers.back().text.size() >= kLongText) runtime.checkSteps();
    runtime.spend(2 * fillers.back().text.size() / kCopiedBytes);
    if (staysOnShow) fill(fillings.emplace_back(), fillers.back());
  }
  text.clear();
  runtime.localizer.render(line, id, fillers, runtime.options.maxMemory, text);
  const Slot result = runtime.state.heap.makeString(text);
  if (text.capacity() > kLongText) std::string().swap(text);
  return result;
}

ShownLine takeShownLine(Runtime& runtime) {
  const Frame& frame = runtime.state.work.frames.back();
  const LineId id = runtime.module.wording.shownAt(frame.function.index, frame.pc - 1);
  ShownLine& made = runtime.lineMaking.made;
  if (!id || made.line != id) return {id};
  return {std::exchange(made.line, {}), std::move(made.fillings)};
}

ShownLine spokenLineOf(const Runtime& runtime, const Task& task) {
  ShownLine shown{runtime.module.wording.shownAt(task.function.index, task.pc - 1)};
  if (!task.arguments.empty() && task.arguments.back().kind == Value::Kind::Record)
    shown.fillings = task.arguments.back();
  return shown;
}

std::optional<std::string> translated(const Runtime& runtime, const ShownLine& shown) {
  if (runtime.localizer.isSource() || !shown.line) return std::nullopt;
  if (!runtime.module.wording.lines[shown.line].placeholders.empty()) return std::nullopt;
  return wordsOf(runtime, shown, runtime.localizer);
}

std::optional<std::string> wordsOf(const Runtime& runtime, const ShownLine& shown, const Localizer& language) {
  if (!shown.line) return std::nullopt;
  const Line& line = runtime.module.wording.lines[shown.line];
  if (line.pattern.empty()) return std::nullopt;
  const std::vector<std::string>& keys = shown.fillings.keys;
  std::vector<Filler> fillers;
  std::vector<std::string> descriptions(line.placeholders.size());
  for (std::size_t at = 0; at < line.placeholders.size(); ++at) {
    // A save may come from before an edit of the line.
    const std::string& name = line.placeholders[at];
    const std::size_t key = at < keys.size() && keys[at] == name ? at : std::ranges::find(keys, name) - keys.begin();
    if (key >= keys.size() || key >= shown.fillings.items.size()) return std::nullopt;
    fillers.push_back(fillerOf(shown.fillings.items[key]));
    const std::vector<Value>& parts = shown.fillings.items[key].items;
    const ShownLine description{describedBy(runtime, shown.fillings.items[key]), parts.size() > 2 ? parts[1] : Value()};
    if (std::optional<std::string> words = wordsOf(runtime, description, language))
      fillers.back().text = descriptions[at] = std::move(*words);
  }
  std::string text;
  language.render(line, shown.line, fillers, runtime.options.maxMemory, text);
  return text;
}

LineLabel labelOf(const Runtime& runtime, const ShownLine& shown) {
  if (!shown.line) return {};
  const Table<LineId, Line>& lines = runtime.module.wording.lines;
  const Line& line = lines[shown.line];
  const std::vector<Value>& fillings = shown.fillings.items;
  const LineId description = line.id.empty() && fillings.size() == 1 ? describedBy(runtime, fillings[0]) : LineId();
  if (!description) return {line.id, line.tags};
  return {lines[description].id, line.tags.empty() ? lines[description].tags : line.tags};
}

void callShowing(Runtime& runtime, Builtin builtin, std::span<const Slot> arguments) {
  ShownLine shown = takeShownLine(runtime);
  const std::optional<std::string> text = translated(runtime, shown);
  if (!text) return callBuiltin(runtime, builtin, arguments.data(), nullptr, &shown);
  const HeldText held(runtime.state.heap, *text);
  std::array<Slot, kMaxBuiltinArguments> changed{};
  std::ranges::copy(arguments, changed.begin());
  changed[infoOf(builtin).shownArgument()] = *held;
  callBuiltin(runtime, builtin, changed.data(), nullptr, &shown);
}

void reword(Runtime& runtime) {
  const auto replace = [&](std::string& text, const ShownLine& shown) {
    if (std::optional<std::string> words = wordsOf(runtime, shown, runtime.localizer)) text = std::move(*words);
  };
  for (Task& task : runtime.state.tasks.rows) {
    for (Option& option : task.options) replace(option.text, option.shown);
    if (task.wait == Wait::Line && task.arguments.size() > kSpokenText)
      replace(task.arguments[kSpokenText].text, spokenLineOf(runtime, task));
  }
}

std::string descriptionOf(const Runtime& runtime, ThingId thing) {
  return describedAs(runtime, findDescription(runtime, kThing, idSlot(thing)), runtime.module.things[thing]);
}

std::string descriptionOf(const Runtime& runtime, RoomId room) {
  return describedAs(runtime, findDescription(runtime, kRoom, idSlot(room)), runtime.module.rooms[room]);
}

}  // namespace fabula
