#pragma once

#include <memory>
#include <unordered_map>

#include "vm/explore/dictionaries.hpp"
#include "vm/explore/lanes.hpp"
#include "vm/explore/scratch.hpp"

namespace fabula::explore {

/// The tracked memory that is a position's variables: the lanes; numbers, bools and texts among the globals, in arrays
/// of a fixed length, in dictionaries and in permanent entities; and what is held, hidden and where. Those that belong
/// to one puzzle are numbered side by side, which keeps diagrams small.
class Variables {
 public:
  /// `started` has the first values, and has run nothing. No variable but a counter gets more than `mostValues`.
  /// If it `spots` and several items can be put down anywhere, there is one more, for a Spotlight.
  Variables(const Slice& slice, const Lanes& lanes, const Counters& counters, const Keys& keys,
            const std::vector<Scratch>& scratch, const Runtime& started, u32 mostValues, bool spots);

  /// A lane's variable has the lane's number.
  u32 size() const { return static_cast<u32>(all_.size()); }
  bool isLane(u32 variable) const { return variable < lanes_.size(); }
  /// How many come first because the background changes them.
  u32 ambient() const { return ambient_; }
  /// Those of them that walking changes in most rooms, as a count of turns.
  const std::vector<u32>& paced() const { return paced_; }
  /// The Spotlight's, which is 0 in every real game; or none.
  u32 spot() const { return spot_; }
  u32 mostValues(u32 variable) const { return all_[variable].mostValues; }
  u32 valueCount(u32 variable) const { return static_cast<u32>(all_[variable].values.size()); }
  /// Whether it has few values, and any of them goes with anything: to try them all is cheaper than to ask which occur.
  bool isEnumerable(u32 variable) const;
  /// What a variable of the kind Held holds: 0 for nobody, and 1 for the first player.
  Slot holderBits(std::optional<ThingId> holder) const;
  std::optional<ThingId> holderOf(Slot bits) const;
  /// Whether it says where an item lies that can be put down anywhere. Then it has a value for each room from the
  /// first.
  bool isPortable(u32 variable) const { return all_[variable].home != kNone; }
  /// Whether it says that such an item lies elsewhere than in its own room.
  bool isAstray(Fact fact) const {
    return isPortable(fact.variable) && fact.value != all_[fact.variable].home && fact.value != 0 &&
           fact.value != forgotten_[fact.variable];
  }
  /// Whether the value is a forgotten one, and each that it may stand for has a number below it.
  bool standsForAll(Fact fact) const {
    return fact.value == forgotten_[fact.variable] && (isPortable(fact.variable) || all_[fact.variable].type == kBool);
  }
  u32 valueFor(u32 portable, RoomId room) const { return all_[portable].numbers.at({room.index}); }
  CellId cellOf(u32 variable) const { return all_[variable].cell; }
  TypeId typeOf(u32 variable) const { return all_[variable].type; }
  const Counter* counterOf(u32 variable) const { return all_[variable].counter; }
  /// The number in a script's local, or the first of those that it counts as one with.
  Slot clampedLocal(CellId local, Slot value) const;
  /// For each variable, the value that stands for one that is spent, or kNone.
  const std::vector<u32>& forgotten() const { return forgotten_; }
  bool isSpentByReading(u32 variable) const { return all_[variable].spentByReading; }
  const std::vector<u32>& spentBy(ScriptId script) const { return spentBy_[script]; }

  /// None if no variable holds it. Of a cell that has several, the first.
  u32 ofCell(CellId cell) const { return byCell_[cell]; }
  std::vector<u32> allOf(CellId cell) const;
  u32 ofGlobal(u32 slot) const { return byGlobalSlot_[slot]; }
  /// Whether a dictionary has the key of this number. The next is its value.
  u32 ofKey(CellId dictionary, u32 number) const { return byCell_[dictionary] + 2 * number; }
  u32 ofField(ClassId type, u32 slot) const;
  u32 ofSprite(const Program::SpriteInfo& sprite) const;
  /// How many variables from this one on are the elements of an array.
  u32 lengthAt(u32 variable) const { return all_[variable].length; }

  /// The bits that stand for the value. For a Whereabouts, the room's index.
  Slot bits(Fact fact) const { return all_[fact.variable].values[fact.value].bits; }
  /// As a script would write it, with its element, member or key.
  std::string nameOf(u32 variable) const;
  /// Whether a game that has been found for one of its values may hold another.
  bool isVague(u32 variable) const { return all_[variable].counter != nullptr || all_[variable].key != kNone; }
  /// As the game would print it.
  std::string text(Fact fact) const;
  /// What a number holds in the running game.
  double numberIn(const Runtime& runtime, u32 variable) const;

  void store(Runtime& runtime, Fact fact) const;
  /// The number of the value that it has, if that has one. `lanes` are the game's, encoded.
  u32 find(const Runtime& runtime, std::span<const std::string> lanes, u32 variable) const;
  /// Gives it one if need be. Throws Undecided if there are too many.
  u32 number(const Runtime& runtime, std::span<const std::string> lanes, u32 variable);

 private:
  struct Content {
    Slot bits = 0;
    std::string text;
    friend auto operator<=>(const Content&, const Content&) = default;
  };
  struct Entry {
    CellId cell;
    CellKind kind = CellKind::Global;
    u32 index = 0;  ///< The slot or the thing.
    TypeId type = kBool;
    const Program::SpriteInfo* sprite = nullptr;
    ClassId owner;
    u32 element = kNone, length = 0;
    u32 key = kNone;  ///< By its number.
    bool isPresence = false;
    const Counter* counter = nullptr;
    u32 mostValues = 2, home = kNone;
    bool spentByReading = false;
    std::vector<Content> values;
    std::map<Content, u32> numbers;
    std::vector<std::unique_ptr<const State>> examples;  ///< A lane's, for each value.
  };

  void add(CellId cell, const Runtime& started);
  void addSlots(CellId cell, ClassId owner);
  void addScalar(Entry entry);
  void numberRooms(Entry& entry) const;
  Slot slotIn(const State& state, const Entry& entry) const;
  Content read(const Runtime& runtime, std::span<const std::string> lanes, u32 variable) const;

  const Summary& summary_;
  const Lanes& lanes_;
  const Counters& counters_;
  const Keys& keys_;
  u32 mostValues_, ambient_ = 0, spot_ = kNone;
  std::vector<ClassId> permanent_;
  std::vector<Entry> all_;
  std::vector<u32> forgotten_, paced_;
  Table<ScriptId, std::vector<u32>> spentBy_;
  Table<CellId, u32> byCell_;
  std::vector<u32> byGlobalSlot_;
  std::map<std::pair<ClassId, u32>, u32> byField_;
  std::unordered_map<const Program::SpriteInfo*, u32> bySprite_;
};

struct CellOrder {
  std::vector<CellId> ambient;  ///< Those that the background alone changes.
  std::vector<CellId> story;
  std::set<CellId> paced;  ///< Those of the first that count turns.
};
/// Keeps the cells that the same code uses close together.
CellOrder orderCells(const Slice& slice, const Lanes& lanes, const std::vector<CellId>& cells);

/// Whether it holds no entity, array or dictionary.
bool isPlain(const Module& module, TypeId type);
/// As the game would print it.
std::string valueText(const Module& module, TypeId type, Slot bits, const std::string& text);
/// An array of numbers or bools, of which only the elements ever change.
bool isFixedArray(const Summary& summary, const Summary::Cell& cell);
/// Entities, other collections and scripts' locals stay with the control, as does what a `var` argument can reach
/// unseen.
bool isVariable(const Slice& slice, CellId cell);

/// For a variable or field that outgrows the search.
Undecided tooLong(std::string_view name, Location location);
Undecided tooManyValues(std::string_view name, TypeId type, Location location, u32 most);

/// A text or an array that grows takes memory in proportion to the square of its number of values.
inline constexpr u32 kMostCountedValues = 1024;
/// Unless each has no more bytes than this.
inline constexpr std::size_t kShortValue = 32;

}  // namespace fabula::explore
