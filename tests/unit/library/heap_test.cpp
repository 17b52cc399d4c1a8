#include <doctest/doctest.h>
#include <utf8proc.h>

#include <algorithm>
#include <random>

#include "vm/heap/ascii.hpp"
#include "vm/heap/dictionary.hpp"
#include "vm/support/letters.hpp"

namespace fabula {
namespace {

TEST_CASE("a dictionary keeps what a list of pairs does, through copies, growth and removals") {
  Types types = basicTypes();
  const TypeId entry = types.add(entryType(kString, kInt));
  REQUIRE(!layOut(types));
  const dictionary::Shape shape(types, entry);
  using Pairs = std::vector<std::pair<std::string, Slot>>;
  for (u64 seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    Heap heap(types, {random(), random(), random()});
    const auto contents = [&](Slot entries) {
      Pairs pairs;
      for (u32 rank = 0; rank < dictionary::length(heap, entries); ++rank) {
        const Slot* found =
            dictionary::entryAt(heap, entries, shape, dictionary::positionAt(heap, entries, shape, rank));
        pairs.emplace_back(heap.text(found[1]), found[2]);
      }
      return pairs;
    };
    Slot entries = 0, copy = 0;
    Pairs model, modelCopy;
    for (u64 turn = 0; turn < 3000; ++turn) {
      const std::string text = std::string(random() % 4 * 5, 'k') + std::to_string(random() % (seed * seed));
      const Slot key = heap.makeString(text);
      const auto known = std::ranges::find(model, text, &Pairs::value_type::first);
      entries = heap.unshare(entries);
      u32 position = dictionary::find(heap, entries, shape, &key);
      REQUIRE((position == kNone) == (known == model.end()));
      if (random() % 10 < (turn / 500 % 2 == 0 ? 8 : 1)) {
        if (position == kNone) position = dictionary::add(heap, entries, shape, &key);
        heap.slots(entries)[position * shape.stride + shape.valueSlot()] += turn;
        (known != model.end() ? *known : model.emplace_back(text, 0)).second += turn;
      } else if (position != kNone) {
        dictionary::remove(heap, entries, shape, position);
        model.erase(known);
      }
      heap.release(key);
      if (turn % 37 != 0) continue;
      REQUIRE((contents(entries) == model && contents(copy) == modelCopy));
      heap.release(std::exchange(copy, heap.retain(entries)));
      modelCopy = model;
    }
    heap.release(entries);
    heap.release(copy);
    CHECK(heap.arena().usedBytes() == 0);
  }
}

TEST_CASE("erasing from an array leaves what a vector keeps, and loses no memory") {
  const Types types = basicTypes();
  Heap heap(types);
  std::mt19937_64 random(1);
  Slot array = 0;
  std::vector<Slot> model;
  for (int turn = 0; turn < 2000; ++turn) {
    if (model.empty() || random() % 50 == 0) {
      array = heap.resize(array, kInt, model.size() + random() % 900 + 1);
      while (model.size() < heap.size(array))
        heap.slots(array)[model.size()] = random(), model.push_back(heap.slots(array)[model.size()]);
    }
    const u64 index = random() % (random() % 2 == 0 ? model.size() : std::min<u64>(model.size(), 3));
    const u64 count = 1 + random() % std::min<u64>(model.size() - index, 15);
    array = heap.erase(array, index, count);
    model.erase(model.begin() + static_cast<i64>(index), model.begin() + static_cast<i64>(index + count));
    REQUIRE(std::ranges::equal(model, std::span(heap.slots(array), heap.size(array))));
  }
  heap.release(array);
  CHECK(heap.arena().usedBytes() == 0);
  CHECK(heap.arena().allocatedSlots() == 0);
}

TEST_CASE("code points are found in any order, in texts that grow and are replaced") {
  const Types types = basicTypes();
  Heap heap(types);
  std::mt19937_64 random(1);
  const std::string letters[] = {"a", "b", "é", "€", "𝄞"};
  std::vector<std::vector<std::string>> models(5);
  std::vector<Slot> texts(models.size());
  for (int turn = 0; turn < 20000; ++turn) {
    const std::size_t which = random() % texts.size();
    std::vector<std::string>& model = models[which];
    Slot& text = texts[which];
    if (random() % 400 == 0) heap.release(std::exchange(text, 0)), model.clear();
    if (random() % 3000 == 0) heap = Heap(heap);
    const std::string& added = model.emplace_back(letters[random() % (which + 1)]);
    text = heap.lengthen(text, added.size());
    std::ranges::copy(added, heap.bytes(text) + heap.size(text) - added.size());
    const u64 length = codePointsOf(heap, text), from = random() % model.size();
    REQUIRE(length == model.size());
    for (u64 at = from; at < std::min(length, from + 3); ++at) {
      const ByteRange part = bytesOfCodePoints(heap, text, length, at, 1);
      REQUIRE(std::string(heap.text(text).substr(part.begin, part.size)) == model[at]);
    }
  }
}

TEST_CASE("letters are encoded and change case as utf8proc has it") {
  int differences = 0;
  for (char32_t code = 0; code < 0x20000; ++code) {
    if (code >= 0xD800 && code <= 0xDFFF) continue;
    const auto theirs = static_cast<utf8proc_int32_t>(code);
    utf8proc_uint8_t bytes[4] = {};
    const std::string expected(bytes, bytes + utf8proc_encode_char(theirs, bytes));
    std::string text;
    appendCodePoint(text, code);
    std::string_view rest = text;
    differences += text != expected || takeCodePoint(rest) != code || !rest.empty() ? 1 : 0;
    // Later versions of Unicode give further letters a case, and utf8proc has a capital for ß.
    const bool settled = code < 0x180 || (code >= 0x370 && code < 0x530);
    if (upperCase(code) != code || (settled && code != U'ß'))
      differences += upperCase(code) != static_cast<char32_t>(utf8proc_toupper(theirs)) ? 1 : 0;
    if (lowerCase(code) != code || settled)
      differences += lowerCase(code) != static_cast<char32_t>(utf8proc_tolower(theirs)) ? 1 : 0;
  }
  CHECK(differences == 0);
}

}  // namespace
}  // namespace fabula
