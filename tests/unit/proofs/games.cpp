// A game is a chain of puzzles, each of a shape that authors use, and a few scripts of no shape at all. Most puzzles
// come in a careful form and in one that can be ruined.

#include "games.hpp"

#include <array>
#include <map>
#include <random>
#include <string_view>
#include <vector>

namespace fabula::proofs {
namespace {

/// In all texts `$name` is one of that rule's forms, `@` the puzzle's number, and `[careful|careless]` one of the two;
/// brackets without a bar are a list.
using Rules = std::map<std::string_view, std::vector<std::string_view>>;

const Rules kRules = {
    {"x", {"0", "50", "100"}},
    {"near", {"0", "50"}},
    {"ms", {"500", "500", "1000", "1500"}},
    {"period", {"1500", "2000", "2000", "3000"}},
    {"few", {"1", "2", "2", "3"}},
    {"walk", {"walkToObj(guy, o@)", "walkToObj(guy, o@)", "walkToPos(guy, $x, 0)"}},
    {"hold", {"delay($ms)", "sayLine(guy, \"Hm.\", $ms)"}},
    {"approach", {"", "$walk", "$walk", "$walk $hold", "$hold $walk", "Cutscene { $walk }"}},
    {"limit", {" and tries@ < 4", " and tries@ < 4", " and tries@ < 4", ""}},
    {"asks", {" and asked < 4", " and asked < 4", ""}},
    {"solve", {"varSet(done@, true)"}},
    {"harm",
     {"varSet(broken, true)", "varSet(broken, true)", "varSet(broken, true)", "hide(door)", "log(1 / zero)",
      "varSet(taboo, true)"}},

    {"test",
     {"p", "not p", "q", "not q", "n = 0", "n >= 1", "n = 2", "p and n < 2", "p <> q", "done@", "not done@",
      "room = hall", "visible(o@)", "random(2) = 0"}},
    {"change",
     {"varSet(p, true)", "varSet(p, false)", "varSet(p, not p)", "varSet(q, true)", "varSet(q, p)",
      "Seq { if (n < 2) varIncr(n, 1) }", "Seq { if (n > 0) varIncr(n, -1) }", "varSet(n, random(3))",
      "fireEvent(\"Bell\")", "setPosition(guy, $x, 0)", "Seq { if ($test) Seq { [log(n)|$harm] } }"}},
    {"pause", {"$hold", "$hold", "$walk", "$walk", "walkToPos(cat, $x, 0)"}},
    {"step", {"$change", "$change", "$pause", "$pause $change", "$change $pause $change"}},
    {"statement",
     {"$step", "$step", "$step", "if ($test) Seq { $step } else Seq { $step }", "Once { $step }", "Cutscene { $step }",
      "Cycle { Seq { $step } Seq { $step } }", "All { Seq { $pause $change } Seq { $step } }",
      "Race { Seq { $pause $change } Seq { $pause $change } }", "Any { Seq { $pause } Seq { $pause $change } }",
      "Race { Seq { waitEvent(\"Bell\") $change } Seq { $hold $change } }",
      "Choose { option \"Yes\" once do Seq { $step } option \"No\" if ($test) do Seq { $step } }", "$newer", "$newer",
      "$newer", "$newer"}},
    {"newer",
     {"Stopping { Seq { $step } Seq { $step } }", "Shuffle { Seq { $step } Seq { $step } }",
      "Seq { var was = p $pause q = was }", "Seq { var left = $few while (left > 0) Seq { left -= 1 $step } }",
      "for (each in [0, 2]) Seq { $pause n = each }", "run(later, $few, o@)",
      "Choose { option \"\" + each for (each in [0, 1, 2]) if (each > n) do n = each otherwise Seq { $step } }",
      "Seq { fireEvent(\"Knock\") $step }", "Seq { if ($test) goto(later, 0, door) }"}},
    {"sentence",
     {"Take o@", "Take o@ if ($test)", "Take door", "Take *", "Use door o@", "Use o@ *", "click o@", "Jump"}},
    {"stray",
     {"on $sentence { $statement }", "on $sentence { $statement $statement }", "on $sentence { $statement $statement }",
      "on timer $period { $statement }", "on timer $period repeat { $change }",
      "on timer $period repeat { $statement }", "on start { Loop { delay($ms) $change } }",
      "on event \"Bell\" { Once { $statement } }", "on event \"Bell\" { varSet(q, not q) }",
      "on enter yard, leave yard { $statement }", "on event \"Knock\" \"Bell\" { Once { $statement } }",
      "on * if (p and q) { $approach p = false }"}},

    {"stoop", {"", "", "walkToObj(guy, noun1)"}},
    {"hands", {"1", "2"}},
    {"droppable", {"", "", " and room <> attic@", " and (noun1 <> key@ or room <> attic@)"}},
    {"climb",
     {"setRoom(attic@)", "Once { setRoom(attic@) }", "if (has(key@)) setRoom(attic@)", "if (has(key@)) setRoom(attic@)",
      "if (not has(rag@) and roomOf(rag@) = yard) setRoom(attic@)",
      "if (has(key@) or roomOf(key@) = yard) setRoom(attic@)", "if (random(2) = 0) setRoom(attic@)"}},
    {"descend",
     {"setRoom(hall)", "setRoom(yard)", "if (load@ < 2) setRoom(hall)",
      "if (has(rag@) or random(2) = 0) setRoom(hall)"}},
    {"delivery",
     {"on Take hatch@ { if (has(rag@)) $solve }", "on Take hatch@ { if (has(key@)) $solve }",
      "on Use key@ gate { $solve }", "on Use key@ rag@ { if (room = yard) $solve }",
      "on Take o@ { if (roomOf(key@) = yard and roomOf(rag@) = yard) $solve }",
      "on Take o@ { if (not has(key@) and roomOf(key@) = yard) $solve }",
      "on Take o@, Take hatch@ { if (noun1 = hatch@) q = q or has(rag@) else if (q and has(key@)) $solve }"}},
    {"meddler",
     {"", "", "",
      ("script z@ on timer 500 repeat { if (has(rag@) and random(2) = 0) Seq {\n"
       "  inventoryRemove(rag@) load@ -= 1 setLocation(rag@, attic@) show(rag@) } }"),
      "script z@ on timer 500 repeat { if (not has(rag@) and roomOf(rag@) = yard) setLocation(rag@, [hall|attic@]) }",
      "script z@ on enter yard { if (not has(key@) and roomOf(key@) = hall) setLocation(key@, [yard|attic@]) }",
      "script z@ on enter hall { if (not has(rag@) and roomOf(rag@) = attic@) Seq { [log(n)|$harm] } }"}},
};

struct Puzzle {
  std::string_view scripts;
  std::string_view solved = "done@";
  std::string_view things = "";
  std::string_view rooms = "";
};

/// `?` is the condition under which the puzzle can be tried.
constexpr std::array kPuzzles = {
    // A lamp that is lit for a while, once or again and again.
    Puzzle{"var lit@ = false\n"
           "script t@ on timer $period { varSet(lit@, true) delay($ms) varSet(lit@, false) }\n"
           "script s@ on Use o@ if (? and not lit@) { $hold if (lit@) Seq { [|$harm] } else $solve }"},
    Puzzle{"var lit@ = false\n"
           "script t@ on timer 3000 repeat { varSet(lit@, true) delay(500) varSet(lit@, false) }\n"
           "script s@ on Use o@ if (?) { Cutscene { delay(1000) } if (lit@) Seq { [|$harm] } else $solve }"},
    Puzzle{"var lit@ = false\n"
           "script t@ on timer $period[ repeat|] { varSet(lit@, true) delay($ms) varSet(lit@, false) }\n"
           "script s@ on Use o@ if (?) { $approach if (lit@) $solve }"},
    // Only a move strictly between two instants sees the lamp off both before and after its flash.
    Puzzle{"var lit@ = false\nvar flashed@ = false\n"
           "script t@ on timer $period { varSet(lit@, true) delay(500) varSet(lit@, false) varSet(flashed@, true) }\n"
           "script s@ on Use o@ if (?) {\n"
           "  if (lit@ or flashed@) $solve else Seq { delay(1000) if (flashed@) Seq { [|$harm] } }\n}"},
    // A patrol.
    Puzzle{"script t@ on start {\n"
           "  Loop { setLocation(dog@, hall) walkToPos(dog@, 100, 0) delay($ms) walkToPos(dog@, 50, 0)\n"
           "         setLocation(dog@, yard) delay($ms) }\n}\n"
           "script s@ on Use o@ if (? and roomOf(dog@) <> room) {\n"
           "  $approach if (roomOf(dog@) <> room) $solve else Seq { [setPosition(guy, 0, 0)|$harm] }\n}",
           "done@", "character dog@ at (50, 0)"},
    // Something is used up before a walk.
    Puzzle{"script s@ on Use o@ if (?) { [Cutscene|Seq] { Once { $walk $solve } } }"},
    Puzzle{"script s@ on Use o@ if (?) { [$walk hide(o@)|hide(o@) $walk] $hold inventoryAdd(key@) }\nitem key@",
           "has(key@)"},
    Puzzle{"var at@ = false\n"
           "script s@ on Use o@ if (? and not at@) { varSet(at@, true) [Cutscene|Seq] { $hold $walk } $solve }"},
    Puzzle{"script s@ on Use o@ if (?) { Once { All { [$hold|$walk] walkToPos(cat, $x, 0) } $solve } }"},
    // A thing to carry and put down.
    Puzzle{"item key@\n"
           "script s@ on Use key@ if (? and not has(key@)) { walkToObj(guy, key@) hide(key@) inventoryAdd(key@) }\n"
           "script t@ on Take key@ if (has(key@)) {\n"
           "  inventoryRemove(key@) setLocation(key@, room) [show(key@) $walk|$walk show(key@)]\n}",
           "has(key@)", "object key@ at ($x, 0)"},
    // A race against a door that shuts.
    Puzzle{"var open@ = false\n"
           "script s@ on Use o@ if (?) { $walk [Seq|Once] { fireEvent(\"Open@\") } }\n"
           "script t@ on event \"Open@\" {\n"
           "  varSet(open@, true) Race { delay($period) waitEvent(\"Bell\") } varSet(open@, false)\n}\n"
           "script u@ on Take door { walkToObj(guy, door) if (open@) $solve }"},
    // Conversations.
    Puzzle{"var told@ = false\n"
           "script s@ on Use o@ { $approach Loop { Choose {\n"
           "  option \"Weather\" once do $hold\n"
           "  option \"Ask\" once do Seq { [$hold|$pause] varSet(told@, true) }\n"
           "  option \"Insist\" if (? and told@) once do Seq { [Cutscene|Seq] { $approach } $solve }\n"
           "  option \"Bye\" do break\n} } }"},
    Puzzle{"script s@ on Use o@ if (?) { Loop { Choose {\n"
           "  option \"Joke\" once do Seq { $step }\n"
           "  option \"Beg\" [|once] do Seq { if ($test) $solve else $change }\n"
           "  option \"Pay\" if ([true|$test]) do Seq { $solve break }\n"
           "  option \"Bye\" do break\n} } }"},
    // Money, and a counter that only rises.
    Puzzle{"var coins@ = 0\n"
           "script t@ on Take o@ if (coins@ < 3) { $approach [Seq|Once] { varIncr(coins@, $few) } }\n"
           "script s@ on Use o@ if (? and coins@ >= 2) { varIncr(coins@, -2) $approach $solve }"},
    Puzzle{"var tries@ = 0\n"
           "script s@ on Use o@ if (?$limit) { varIncr(tries@, 1) $approach if (tries@ [>=|=] $few) $solve }"},
    // Dice.
    Puzzle{"script s@ on Use o@ if (?) { $approach [Seq|Once] { if (random(3) = 1) $solve } }"},
    Puzzle{"script s@ on Use o@ if (?) { if (random(2) + random(2) = 2) Seq { [$hold|$harm] } else $solve }"},
    // Another room.
    Puzzle{"script s@ on Use o@ if (?) { $walk setRoom(yard, $x, 0) }\n"
           "script t@ on Use gate { [$solve|] walkToObj(guy, gate) setRoom(hall) }\n"
           "script u@ on Take gate { [Seq|Once] { walkToObj(guy, gate) $solve } }"},
    // Things that can be put down anywhere, and one hand.
    Puzzle{"item key@\nitem rag@\nvar full@ = false\n"
           "script s@ on Use key@, Use rag@ { if (has(noun1)) guy: \"Got.\" else Seq {\n"
           "  walkToObj(guy, noun1) if (not full@) Seq { hide(noun1) inventoryAdd(noun1) full@ = true } } }\n"
           "script t@ on Take * { if (not has(noun1)) $hold else Seq {\n"
           "  inventoryRemove(noun1) setLocation(noun1, room) [full@ = false|full@ = room = yard] show(noun1) } }\n"
           "script u@ on Use o@ { setRoom(yard) }\n"
           "script v@ on Use gate { if (? and has(key@)) $solve setRoom(hall) }",
           "done@", "object key@ object rag@"},
    // Code that changes whatever it is given.
    Puzzle{"script s@ on Use o@ if (?) { $approach $solve }\n"
           "script t@ on Take o@, Take door { $approach hide(noun1) [$hold|$walk] show(noun1) }"},
    // A race against somebody who walks.
    Puzzle{"var late@ = false\n"
           "script s@ on Use o@ if (?) { [Seq|Once] { fireEvent(\"Off@\") } }\n"
           "script t@ on event \"Off@\" { Loop {\n"
           "  late@ = true walkToPos(hare@, 100, 0) walkToPos(hare@, 0, 0) late@ = false break } }\n"
           "script u@ on Take o@ if (late@) { delay($ms) if (late@) $solve }",
           "done@", "character hare@"},
    // Scripts that count in a local, hand on parameters and jump about.
    Puzzle{"script s@ on Use o@ if (?) { var asked = 0 Loop { Choose {\n"
           "  option \"Again\" if (true$asks) do Seq { asked += 1 if (asked [>=|=] 2 and p) $solve p = not p }\n"
           "  option \"Bye\" [do break|if (asked < 3) do break]\n} } }"},
    Puzzle{"script s@ on Use o@ if (?) { $approach goto(counted@) }\n"
           "script counted@ { Choose {\n"
           "  option \"Stay\" if (visits(counted@) [>=|=] 2) do Seq { $solve }\n"
           "  option \"More\" do goto(counted@) option \"Bye\" do $hold\n} }"},
    Puzzle{"script s@ on Use o@ if (?) { $approach [Shuffle|Stopping] { $hold $solve Seq { [|done@ = false] } } }"},
    Puzzle{"script s@ on click o@ { $approach fireEvent(\"Tap@\") }\n"
           "script t@ on Jump { [Seq|Once] { fireEvent(\"Thud@\") } }\n"
           "script u@ on event \"Tap@\" \"Thud@\" if (?) { $solve }"},
    // A way out, and a door of the same name beyond it.
    Puzzle{"script s@ on Use lever if (?) { $approach if (room = loft@) $solve else Seq { [|hide(up@)] } }", "done@",
           "exit up@ at ($x, 0) to loft@ (50, 0) object lever",
           "room loft@ { walkable (0, 0) (100, 0) (100, 1) (0, 1) exit down@ to hall object lever }"},
    // A second player, who has pockets of her own.
    Puzzle{"item coin@\n"
           "script s@ on Use o@ if (player = guy) { $approach setPlayer(pal@) }\n"
           "script t@ on Use pal@ if (player = pal@) { walkToPos(player, $x, 0) setPlayer(guy) }\n"
           "script u@ on Take coin@ if (has(pal@, coin@)) {\n"
           "  inventoryRemove(coin@) [Cutscene|Seq] { walkToPos(player, $x, 0) inventoryAdd(guy, coin@) } }",
           "has(guy, coin@)", "",
           "room den@ { walkable (0, 0) (100, 0) (100, 1) (0, 1) character pal@ carries coin@ }"},
    // A description that is read back, and a floor that comes and goes.
    Puzzle{"script s@ on Take o@ { $approach setDescription(o@, \"worn\") }\n"
           "script t@ on Use o@ if (?) { if (description(o@) [=|<>] \"worn\") $solve }"},
    Puzzle{"script s@ on Take o@ { [Seq|Once] { if (visible(plank@)) hide(plank@) else show(plank@) } }\n"
           "script t@ on Use o@ if (?) { walkToPos(guy, 100, 0) if (visible(plank@)) $solve }",
           "done@", "walkable plank@ (50, 0) (100, 0) (100, 1) (50, 1)"},
    // Locals that outlive a wait or a choice, or don't.
    Puzzle{"script s@ on Use o@ if (?) { var pick = random(2) Loop { Choose {\n"
           "  option \"Roll\" do Seq { var die = random(3) $hold if (die = 2) Seq { [pick = 1|$harm] } }\n"
           "  option \"Claim\" if (pick = 1) do $solve option \"Bye\" do break\n} } }"},
    Puzzle{"script s@ on Use o@ if (?) { var mark = random(2)\n"
           "  Race { Seq { $pause mark = 0 $hold } Seq { $hold if (mark = 1) Seq { [|$harm] } } } $solve }"},
    // A meter that `min` or `max` brings back from beyond all that it is compared with.
    Puzzle{"var heat@ = 0\nvar logs@ = 0\n"
           "script t@ on Take o@ if (logs@ < 5) { logs@ += 1 heat@ += 1 }\n"
           "script s@ on Use o@ if (?) { heat@ = min(heat@, $few) if (heat@ [>=|=] 1) $solve }"},
    Puzzle{"var oil@ = 2\nvar nights@ = 0\n"
           "script t@ on Take o@ if (nights@ < 5) { nights@ += 1 oil@ -= 1 }\n"
           "script s@ on Use o@ if (?) { oil@ = max(oil@, [1|0]) if (oil@ > 0) $solve }"},
    // Dice enough to cut a step.
    Puzzle{"script s@ on Use o@ if (?) { var cast = random(8) + random(8)\n"
           "  if (cast + random(4) + n = 17) Seq { [$solve|$harm] } else if (cast = 0) $solve }"},
    // Somebody is lured away, and comes back. To use the time takes two moves.
    Puzzle{"var away@ = false\nvar half@ = false\n"
           "script s@ on Take o@ { [Seq|Once] { fireEvent(\"Lure@\") } }\n"
           "script t@ on event \"Lure@\" {\n"
           "  away@ = true walkToPos(hare@, $x, 0) delay($period) away@ = false half@ = false }\n"
           "script u@ on Use o@ if (? and away@) { $hold if (half@) $solve half@ = away@ }",
           "done@", "character hare@"},
    // A choice that is open only for a while, and one that is open before its question has been put.
    Puzzle{"script s@ on Use o@ if (?) { [Seq|Once] { Race { delay($ms) Choose { option \"Now\" do $solve } } } }"},
    Puzzle{"var told@ = false\n"
           "script s@ on Use o@ if (?) { [Seq|Once] { All { Seq { $hold told@ = true } Choose {\n"
           "  option \"Yes\" do Seq { if (told@) $solve }\n} } } }"},
    // Small talk in the background, during which the player is free.
    Puzzle{"var busy@ = false\nscript s@ on Use o@ if (?) { [$solve|if (busy@) $harm else $solve] }\n"
           "script t@ on Take o@ { busy@ = true Race { waitEvent(\"Never\") Loop { Choose {\n"
           "  option \"Chat\" do guy: \"Hm.\" option \"Bye\" do break\n} } } busy@ = false }"},
    // The start of a sentence has a trigger of its own, and the rest may come when its script has ended.
    Puzzle{"var lit@ = false\n"
           "script t@ on Use o@[ if (not p)|] { lit@ = true [$step|hide(o@) $hold show(o@)] $hold lit@ = false }\n"
           "script s@ on Use o@ door if (?) { if (lit@) $solve else Seq { [|$harm] } }"},
    // Whatever comes.
    Puzzle{"script s@ on Use o@ if (?) { $statement if ($test) $solve }\nscript t@ $stray"},
};

/// Two things that can be put down anywhere, and an attic that isn't always open. It is large enough to come alone.
constexpr Puzzle kErrand{
    "item key@\nitem rag@\nvar load@ = 0\n"
    "script s@ on Use key@ alone, Use rag@ alone if (not has(noun1)) {\n"
    "  $stoop if (load@ < $hands) Seq { hide(noun1) inventoryAdd(noun1) load@ += 1 } }\n"
    "script t@ on Take key@, Take rag@ { if (has(noun1)$droppable) Seq {\n"
    "  inventoryRemove(noun1) load@ -= 1 setLocation(noun1, room) show(noun1) } }\n"
    "script u@ on Use o@ { setRoom(yard) }\nscript v@ on Use gate { setRoom(hall) }\n"
    "script w@ on Take gate { $climb }\nscript x@ on Use hatch@ { $descend }\nscript y@ $delivery\n$meddler",
    "done@", "object key@ object rag@", "room attic@ { walkable (0, 0) (50, 0) (50, 1) (0, 1) object hatch@ }"};

/// The first so many are those with a lamp or a patrol.
constexpr std::size_t kTimedPuzzles = 5;

class GameWriter {
 public:
  explicit GameWriter(std::uint64_t seed) : random_(seed) {}

  std::string game() {
    const bool errand = below(6) == 0;
    const std::size_t count = !errand && below(4) == 0 ? 2 : 1;
    // Each point that the player can be at, or walk to, multiplies the states.
    narrow_ = errand || count > 1 || below(3) == 0;
    const std::size_t flawed = below(2) == 0 ? below(count) : count;
    std::string things, rooms, scripts, all = "not broken", first;
    for (number_ = 0; number_ < count; ++number_) {
      careless_ = number_ == flawed;
      const bool hasClock = scripts.find("timer") != std::string::npos || things.find("dog") != std::string::npos;
      const Puzzle& puzzle = errand ? kErrand : choosePuzzle(hasClock);
      things += expand(" object o@ at ($x, 0) ") + expand(puzzle.things);
      rooms += expand(puzzle.rooms) + '\n';
      scripts += expand("var done@ = false\n") + expand(puzzle.scripts) + '\n';
      if (!errand && below(3 * count * count) == 0) scripts += expand("script stray@ $stray\n");
      const std::string solved = expand(puzzle.solved);
      if (number_ == 0) first = solved;
      if (below(4) != 0) ready_ = solved;
      all += " and " + solved;
    }
    number_ = 0;
    const std::string floor = narrow_         ? " walkable (0, 0) (50, 0) (50, 1) (0, 1)"
                              : below(3) == 0 ? ""
                                              : " walkable (0, 0) (100, 0) (100, 1) (0, 1)";
    std::string text = "verbs Use, Take, Jump\nexits Use\n";
    text +=
        "var p = false\nvar q = false\nvar n = 0\nvar zero = 0\nvar broken = false\nvar taboo = false\nvar out = "
        "false\n";
    text += "room hall {" + floor + expand(" object door at ($x, 0) player guy at ($x, 0)") +
            (errand ? " speed 200" : "") + things + " }\n";
    text += "room yard {" + floor + expand(" object gate at ($x, 0) character cat at ($x, 0) }\n") + rooms + scripts;
    text += expand("script later(count: real, spot: thing) { walkToObj(guy, spot) if (count < 3) n = count }\n");
    careless_ = flawed == count && below(2) == 0;
    if (below(12) == 0) {
      text += expand("var begun = false\nscript opening on start { [Cutscene|Seq] { $walk } varSet(begun, true) }\n");
      all += " and begun";
    }
    ready_ = all;
    text += expand("script finish on Use door alone if (?) { $approach varSet(out, true) }\n");
    ready_ = first;
    careless_ = flawed == count && below(4) != 0;
    return text + endings() + "never forbidden when taboo\n";
  }

  std::string defeat() {
    constexpr std::array kDeaths{
        "on Jump door { $approach taken = true $hold dead = true }",
        "on Jump door { if (random(2) = 0) dead = true else taken = true }",
        "on Jump door { taken = true }\nscript end on Use door if (taken) { $hold dead = true }",
        "on timer 3000 { dead = not (?) }"};
    return expand(
        std::string("var dead = false\nvar taken = false\nending died final when dead and (taken or not out)\n"
                    "script fall ") +
        kDeaths[below(kDeaths.size())] + '\n');
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }

  /// Each clock multiplies the states, so a second one is rare.
  const Puzzle& choosePuzzle(bool hasClock) {
    if (hasClock && below(8) != 0) return kPuzzles[kTimedPuzzles + below(kPuzzles.size() - kTimedPuzzles)];
    return kPuzzles[below(careless_ && below(3) == 0 ? kTimedPuzzles : kPuzzles.size())];
  }

  std::string endings() {
    switch (below(8)) {
      case 0:
      case 1:
        return expand(
            "ending won final when out\nending begun when ?\n"
            "script after on Take guy if (?) { $approach [|$harm] }\n");
      case 2: return expand("ending won when out\nscript after on Take guy if (out) { $approach [|$harm] }\n");
      case 3:
        return expand(
            "ending won final when out\nending quit final when [?|? and p] and n = 2\n"
            "script after on Take guy if (n < 2) { varIncr(n, 1) }\n");
      case 4: return "ending won when out\n";
      default: return "ending won final when out\n";
    }
  }

  std::string expand(std::string_view text) {
    std::string out;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '@') {
        out += std::to_string(number_);
      } else if (text[at] == '?') {
        out += ready_;
      } else if (text[at] == '[' && text.find('|', at) < text.find(']', at)) {
        const std::size_t bar = text.find('|', at), end = text.find(']', at);
        out += expand(careless_ ? text.substr(bar + 1, end - bar - 1) : text.substr(at + 1, bar - at - 1));
        at = end;
      } else if (text[at] == '$') {
        std::string_view name = text.substr(at + 1);
        name = name.substr(0, name.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
        const std::vector<std::string_view>& forms = kRules.at(narrow_ && name == "x" ? "near" : name);
        out += expand(forms[below(forms.size())]);
        at += name.size();
      } else {
        out += text[at];
      }
    }
    return out;
  }

  std::mt19937_64 random_;
  std::size_t number_ = 0;
  bool careless_ = false, narrow_ = false;
  std::string ready_ = "true";
};

}  // namespace

std::string randomGame(std::uint64_t seed) { return GameWriter(seed).game(); }

std::string randomGameWithDefeat(std::uint64_t seed) {
  GameWriter writer(seed);
  const std::string game = writer.game();
  return game + writer.defeat();
}

}  // namespace fabula::proofs
