// The library's built-ins for texts. Each takes time in proportion to what it reads and makes.

#include <fmt/core.h>

#include <cstring>

#include "vm/events/builtins.hpp"
#include "vm/events/costs.hpp"
#include "vm/heap/ascii.hpp"
#include "vm/support/letters.hpp"

namespace fabula {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;
/// Parts found, made or joined in a step.
constexpr u64 kPartsInStep = 2;

/// Finds a text in others. The standard search can take the product of both lengths, so a long text is looked for as
/// Knuth, Morris and Pratt do.
class PartFinder {
 public:
  explicit PartFinder(std::string_view part) : borders_(part.size() > kShort ? part.size() : 0) {
    for (std::size_t at = 1; at < borders_.size(); ++at) borders_[at] = matched(part, borders_[at - 1], part[at]);
  }

  /// The part is given anew, since the arena may have moved.
  std::size_t find(std::string_view text, std::string_view part, std::size_t from) const {
    if (borders_.empty()) return text.find(part, from);
    for (u32 length = 0; from < text.size();) {
      length = matched(part, length, text[from++]);
      if (length == part.size()) return from - length;
    }
    return kNotFound;
  }

 private:
  static constexpr std::size_t kShort = 16;

  u32 matched(std::string_view part, u32 length, char next) const {
    while (length > 0 && part[length] != next) length = borders_[length - 1];
    return length + (part[length] == next ? 1 : 0);
  }

  std::vector<u32> borders_;
};

u64 occurrences(const PartFinder& finder, std::string_view text, std::string_view part) {
  u64 count = 0;
  for (std::size_t at = finder.find(text, part, 0); at != kNotFound; at = finder.find(text, part, at + part.size()))
    ++count;
  return count;
}

void payForScan(const BuiltinCall& call, u64 bytes, u64 parts = 0) {
  call.runtime.spend(bytes / (kScannedBytes / 4) + parts / kPartsInStep);
  if (bytes >= kLongText) call.runtime.checkSteps();
}

/// Its bytes are unset.
char* giveBytes(const BuiltinCall& call, u64 size) {
  Heap& heap = call.state.heap;
  call.runtime.spend(size / kCopiedBytes);
  if (size > 0) call.give(heap.makeRaw(size, (size + sizeof(Slot) - 1) / sizeof(Slot)));
  return heap.bytes(*call.result);
}

void giveInCase(const BuiltinCall& call, char32_t (*change)(char32_t)) {
  payForScan(call, 4 * call.text(0).size());
  std::string changed;
  for (std::string_view text = call.text(0); !text.empty();) appendCodePoint(changed, change(takeCodePoint(text)));
  call.give(changed);
}

}  // namespace

void primitives::Letter(const BuiltinCall& call) {
  Heap& heap = call.state.heap;
  const u64 length = codePointsOf(heap, call.arguments[0]);
  if (call.arguments[1] >= length)
    throw ScriptError(fmt::format("index {} is out of range: the text's length is {}", call.integer(1), length));
  call.give(partOf(heap, call.arguments[0], bytesOfCodePoints(heap, call.arguments[0], length, call.arguments[1], 1)));
}

void primitives::IndexOfText(const BuiltinCall& call) {
  const std::string_view text = call.text(0), part = call.text(1);
  const std::size_t at = part.size() > text.size() ? kNotFound : PartFinder(part).find(text, part, 0);
  payForScan(call, at == kNotFound ? text.size() : at + part.size());
  call.give(at == kNotFound ? i64{-1} : static_cast<i64>(countCodePoints(text.substr(0, at))));
}

void primitives::Split(const BuiltinCall& call) {
  Heap& heap = call.state.heap;
  const std::size_t gap = call.text(1).size();
  const PartFinder finder(call.text(1));
  const u64 count =
      gap == 0 ? codePointsOf(heap, call.arguments[0]) : occurrences(finder, call.text(0), call.text(1)) + 1;
  payForScan(call, call.text(0).size() + gap, count);
  const Slot parts = heap.resize(0, kString, count);
  try {
    for (u64 index = 0, begin = 0; index < count; ++index) {
      const std::string_view text = call.text(0);
      const u64 end =
          gap == 0 ? begin + codePointSize(text[begin]) : std::min(finder.find(text, call.text(1), begin), text.size());
      const Slot part = partOf(heap, call.arguments[0], {begin, end - begin});
      heap.slots(parts)[index] = part;
      begin = end + gap;
    }
  } catch (const ScriptError&) {
    heap.release(parts);
    throw;
  }
  call.give(parts);
}

void primitives::JoinTexts(const BuiltinCall& call) {
  const Heap& heap = call.state.heap;
  const auto parts = [&] { return std::span(heap.slots(call.arguments[0]), heap.size(call.arguments[0])); };
  if (parts().empty()) return;
  u64 size = (parts().size() - 1) * u64{call.text(1).size()};
  for (const Slot part : parts()) size += heap.size(part);
  payForScan(call, parts().size() * sizeof(Slot));
  char* out = giveBytes(call, size);
  std::string_view gap;
  for (const Slot part : parts()) {
    out = std::ranges::copy(heap.text(part), std::ranges::copy(gap, out).out).out;
    gap = call.text(1);
  }
}

void primitives::Replace(const BuiltinCall& call) {
  const PartFinder finder(call.text(1));
  const u64 count = call.text(1).empty() ? 0 : occurrences(finder, call.text(0), call.text(1));
  payForScan(call, 2 * call.text(0).size() + call.text(1).size(), count);
  if (count == 0) return call.give(call.state.heap.retain(call.arguments[0]));
  char* out = giveBytes(call, call.text(0).size() - count * call.text(1).size() + count * call.text(2).size());
  const std::string_view text = call.text(0), old = call.text(1);
  std::size_t begin = 0;
  for (std::size_t at = finder.find(text, old, 0); at != kNotFound; at = finder.find(text, old, begin)) {
    out = std::ranges::copy(call.text(2), std::ranges::copy(text.substr(begin, at - begin), out).out).out;
    begin = at + old.size();
  }
  std::ranges::copy(text.substr(begin), out);
}

void primitives::Trim(const BuiltinCall& call) {
  const std::string_view whole = call.text(0);
  std::string_view text = whole;
  for (std::string_view rest = text; !rest.empty() && isWhiteSpace(takeCodePoint(rest));) text = rest;
  while (!text.empty()) {
    std::size_t start = text.size() - 1;
    while (start > 0 && (text[start] & 0xC0) == 0x80) --start;
    if (std::string_view last = text.substr(start); !isWhiteSpace(takeCodePoint(last))) break;
    text = text.substr(0, start);
  }
  payForScan(call, 2 * (whole.size() - text.size()));
  call.runtime.spend(text.size() / kCopiedBytes);
  call.give(partOf(call.state.heap, call.arguments[0], {static_cast<u64>(text.data() - whole.data()), text.size()}));
}

void primitives::StartsWith(const BuiltinCall& call) {
  call.runtime.spend(call.text(1).size() / kCopiedBytes);
  call.give(call.text(0).starts_with(call.text(1)));
}

void primitives::EndsWith(const BuiltinCall& call) {
  call.runtime.spend(call.text(1).size() / kCopiedBytes);
  call.give(call.text(0).ends_with(call.text(1)));
}

void primitives::UpperCase(const BuiltinCall& call) { giveInCase(call, upperCase); }
void primitives::LowerCase(const BuiltinCall& call) { giveInCase(call, lowerCase); }

void primitives::OrdOfText(const BuiltinCall& call) {
  std::string_view text = call.text(0);
  if (text.empty()) throw ScriptError("an empty text has no code point");
  call.give(Slot{takeCodePoint(text)});
}

void primitives::Chr(const BuiltinCall& call) {
  const Slot code = call.arguments[0];
  if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
    throw ScriptError(fmt::format("{} is no code point that a text can hold", call.integer(0)));
  std::string text;
  appendCodePoint(text, static_cast<char32_t>(code));
  call.give(text);
}

}  // namespace fabula
