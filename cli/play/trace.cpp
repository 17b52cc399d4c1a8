#include "cli/play/trace.hpp"

#include <fmt/core.h>

#include "cli/console/quantities.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

bool isBracketed(EffectKind kind) { return kind > EffectKind::Value; }

std::string bracketed(const Effect& effect, EffectKind kind) {
  std::string text = fmt::format("[{}", effect.name);
  int number = 0;
  for (const Value& argument : effect.arguments) {
    text += kind == EffectKind::Options ? fmt::format(" {}:", ++number) : " ";
    const bool isName = kind == EffectKind::Ending || kind == EffectKind::State;
    text += !isName ? shown(argument) : argument.text.empty() ? "none" : toText(argument);
  }
  return text + "]";
}

}  // namespace

EffectKind kindOf(const Effect& effect) {
  const std::size_t count = effect.arguments.size();
  if (effect.name == "log" && count == 1) return EffectKind::Log;
  if (effect.name == "sayLine" && count >= 2) return EffectKind::Line;
  if (effect.name == "value" && count == 2) return EffectKind::Value;
  if (effect.name == "options" && count > 0) return EffectKind::Options;
  if (effect.name == "ending" && count == 1) return EffectKind::Ending;
  if (effect.name == "state" && count == 2) return EffectKind::State;
  return EffectKind::Other;
}

std::string shown(const Value& value) {
  return value.kind == Value::Kind::String ? jsonString(value.text) : toText(value);
}

std::string textOf(const Effect& effect) {
  const EffectKind kind = kindOf(effect);
  if (isBracketed(kind)) return bracketed(effect, kind);
  if (kind == EffectKind::Log) return toText(effect.arguments[0]);
  return toText(effect.arguments[0]) + (kind == EffectKind::Line ? ": " : " = ") + toText(effect.arguments[1]);
}

std::string jsonOf(const Effect& effect) {
  Value line{.kind = Value::Kind::Record, .items = {millisOf(effect.time), {}, {}}, .keys = {"t", "effect", "args"}};
  line.items[1] = Value::ofString(std::string(effect.name));
  line.items[2] = Value::ofList(effect.arguments);
  const auto add = [&](std::string key, Value value) {
    line.keys.push_back(std::move(key));
    line.items.push_back(std::move(value));
  };
  Value ids = Value::ofList({}), tags = ids;
  for (const LineLabel& label : effect.labels) {
    ids.items.push_back(label.idValue());
    tags.items.push_back(label.tagsValue());
  }
  const bool several = kindOf(effect) == EffectKind::Options;
  if (!effect.labels.empty()) {
    add(several ? "ids" : "id", several ? ids : ids.items[0]);
    add("tags", several ? tags : tags.items[0]);
  }
  return toJson(line);
}

void TraceWriter::effect(const Effect& effect) {
  if (format_ == Format::Json) {
    out_.line(jsonOf(effect));
  } else if (!isBracketed(kindOf(effect))) {
    out_.line(textOf(effect));
  } else if (format_ == Format::Text) {
    out_.line(out_.paint(textOf(effect), Style::Faint));
  }
}

void TraceWriter::describe(Micros time, const std::vector<std::string>& lines) {
  Effect look{time, "look"};
  for (const std::string& line : lines) {
    if (format_ == Format::Json) {
      look.arguments.push_back(Value::ofString(line));
    } else {
      out_.line(line);
    }
  }
  if (format_ == Format::Json) effect(look);
}

}  // namespace fabula::cli
