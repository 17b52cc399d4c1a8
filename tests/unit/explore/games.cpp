#include "games.hpp"

#include <array>
#include <map>
#include <random>
#include <regex>

namespace fabula::tests {
namespace {

/// Expands `<name>` to one of that name's alternatives, again and again.
class Grammar {
 protected:
  using Texts = std::initializer_list<std::string>;

  explicit Grammar(u64 seed) : random_(seed) {}

  u32 below(u64 count) { return static_cast<u32>(random_() % count); }
  bool oneIn(u32 count) { return below(count) == 0; }
  void define(const std::string& name, Texts texts) { rules_[name].insert(rules_[name].end(), texts); }

  std::string expand(const std::string& pattern) {
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      const std::size_t end = pattern[at] == '<' ? pattern.find('>', at) : std::string::npos;
      const auto rule = end != std::string::npos ? rules_.find(pattern.substr(at + 1, end - at - 1)) : rules_.end();
      text += rule != rules_.end() ? expand(rule->second[below(rule->second.size())]) : pattern.substr(at, 1);
      if (rule != rules_.end()) at = end;
    }
    return text;
  }

 private:
  std::mt19937_64 random_;
  std::map<std::string, std::vector<std::string>> rules_;
};

class Author : Grammar {
 public:
  explicit Author(u64 seed) : Grammar(seed) {
    define("room", {"r0", "r1"});
    define("item", {"a", "b"});
    define("thing", {"a", "b", "x", "y", "cat"});
    define("flag", {"f", "g", "h"});
    define("event", {"\"Ping\"", "\"Pong\""});
    define("bool", {"true", "true", "false"});
    define("small", {"0", "1", "2"});
    define("atom", {"<flag>", "<flag>", "not <flag>", "has(<item>)", "not has(<item>)", "visible(<thing>)",
                    "room = <room>", "n = <small>"});
    define("test", {"<atom>", "<atom>", "<atom> and <atom>", "<atom> or <atom>"});
    define("sentence", {"Use <thing>", "Use <thing>", "Poke <thing>", "Poke <thing>", "Use <item> <thing>"});
    define("trigger", {"<sentence>", "<sentence>", "<sentence>", "<sentence> if (<test>)"});
    define("effect", {"varSet(<flag>, <bool>)", "varSet(<flag>, <bool>)", "varSet(<flag>, not <flag>)",
                      "inventoryAdd(<item>)", "inventoryRemove(<item>)", "show(<thing>)", "hide(<item>)",
                      "setRoom(<room>)", "varSet(n, <small>)", "if (n < 2) do varIncr(n, 1) else log(n)"});
    define("simple", {"<effect>"});
    define("nested", {"<simple>"});
    define("statement",
           {"<simple>", "<simple>", "<simple>", "if (<test>) do Seq { <nested> <simple> } else Seq { <simple> }",
            "if (<test>) do Seq { <nested> }", "Once { <nested> }", "Cycle { <simple> <simple> }"});
    define("body", {"<statement>", "<statement> <statement>", "<statement> <statement> <statement>"});
    addParts();
  }

  std::vector<MemoryFile> files() {
    std::string text = expand(
        "verbs Use, Poke, Go\nvar f = false\nvar g = false\nvar h = <bool>\nvar n = 0\nvar mood = \"calm\"\nitem "
        "a\nitem b\n"
        "room r0 { player guy at (0, 0) object a at (50, 0) object x at (100, 0) object door at (200, 0) character cat "
        "at (150, 0) }\n"
        "room r1 { object b at (100, 0) object y at (50, 0) object gate at (0, 0) }\n"
        "script there on Go door { <exit> setRoom(r1) }\nscript back on Go gate { <exit> setRoom(r0) }\n"
        "script aside { <simple> }\nending won when done\nvar done = false\n"
        "script finish on <sentence> { <simple> if (<test>) do varSet(done, true) }\n");
    for (u32 script = 0, count = 3 + below(5); script < count; ++script) {
      text += expand("script s" + std::to_string(script) + " on <trigger> { <body> }\n");
    }
    for (const std::string& extra : extras_) text += expand(extra) + '\n';
    std::vector<MemoryFile> all{{"game.adv", text}};
    for (const MemoryFile& file : others_) all.push_back({file.path, expand(file.bytes)});
    return all;
  }

  /// Mostly the ending gets a new lock, which old code or new opens.
  std::vector<MemoryFile> patched(std::vector<MemoryFile> files) {
    std::string& text = files[0].bytes;
    define("opener", {"script fresh on timer <period> { <open> }", "script fresh on timer <period> repeat { <open> }",
                      "script fresh on <trigger> { Once { <open> } }", "script fresh on enter <room> { <open> }"});
    define("open", {"varSet(unlocked, true)"});
    define("edit", {"log(1)", "<effect>", "Seq { <effect> <effect> }"});
    for (u32 edits = below(3); edits > 0; --edits) replaceSomeCall(text, "<edit>");
    const bool locks = !oneIn(3);
    if (locks && oneIn(2)) {
      text += expand("<opener>\n");
    } else if (locks) {
      replaceSomeCall(text, "Seq { <open> <call> }");
    }
    text.insert(text.find("varSet(done, true)"), locks ? "if (unlocked) do " : expand("if (<atom>) do "));
    text += "var unlocked = false\n";
    return files;
  }

 private:
  void replaceSomeCall(std::string& text, std::string pattern) {
    std::vector<std::size_t> calls;
    for (const char* name : {" varSet(f", " varSet(g", " varSet(h", " show(", " hide(", " inventory", " log(1"}) {
      for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1))
        calls.push_back(at + 1);
    }
    if (calls.empty()) return;
    const std::size_t begin = calls[below(calls.size())], size = text.find(')', begin) + 1 - begin;
    if (const std::size_t at = pattern.find("<call>"); at != std::string::npos)
      pattern.replace(at, std::string_view("<call>").size(), text.substr(begin, size));
    text.replace(begin, size, expand(pattern));
  }

  void addParts() {
    const bool minds = oneIn(5);
    // Beside frames, long waits would make too many positions to visit.
    define("time", minds ? Texts{"0", "20", "30", "60"} : Texts{"0", "500", "1000", "2500", "4000"});
    define("period", minds ? Texts{"40", "100"} : Texts{"1500", "3000", "6000"});
    define("pause", {"delay(<time>)", "sayLine(guy, \"Hm.\", <time>)"});
    define("exit", {"", "", "", "if (<test>) do"});
    if (oneIn(3)) extras_.emplace_back("ending other final when <atom> and <atom> and <flag> and <flag>");
    if (oneIn(4)) extras_.emplace_back("never wrong when <flag> and <atom> and <atom> and has(<item>)");
    if (oneIn(2)) addPauses(!minds && oneIn(2));
    if (oneIn(3)) addEvents();
    if (oneIn(3)) addTimers();
    if (oneIn(4))
      define("nested", {"Choose { option \"A\" once do <simple> option \"B\" if (<test>) do <simple> }",
                        "Loop { Choose { option \"A\" do <simple> option \"Bye\" do break } }"});
    if (oneIn(4)) addLists();
    if (oneIn(4)) define("simple", {"varSet(n, random(3))", "if (random(2) = 0) do <effect> else <effect>"});
    if (oneIn(8)) define("nested", {"log(6 / (n - 2))", "run(aside)", "Seq { <effect> return }"});
    if (oneIn(5)) define("sentence", {"Use <thing> alone", "Poke *", "Use * <thing>"});
    if (oneIn(5)) define("effect", {"setLocation(cat, <room>)", "setLocation(<item>, <room>)"});
    if (oneIn(6)) addRoutines();
    if (oneIn(5)) addDictionary();
    if (minds) addMind();
  }

  void addPauses(bool walks) {
    if (walks)
      define("pause", {"walkToObj(guy, <thing>)", "walkToPos(guy, 100, 0)", "walkToPos(cat, 50 * <small>, 0)",
                       "setPosition(guy, 0, 0)"});
    define("simple", {"<pause>"});
    define("nested", {"Cycle { <pause> log(1) <pause> }", "All { Seq { <pause> <effect> } <simple> }",
                      "Cutscene { <pause> <effect> }", "Race { Seq { <pause> <effect> } Seq { <pause> <effect> } }"});
    if (oneIn(3)) {
      define("nested", {"run(pass, <item>, <small>)"});
      define("end", {"inventoryAdd(t)", "inventoryRemove(t) <pause>", "<pause> n = k", "if (k > 0) goto(pass, a, 0)"});
      define("nested", {"run(ask, <item>, <small>)"});
      extras_.emplace_back(
          "script ask(t: thing, k: int) { Loop { Choose { option \"A\" if (has(t)) do <effect> "
          "option \"B\" if (n = k) do <effect> option \"Bye\" do break } } }");
      extras_.emplace_back("script pass(t: thing, k: int) { if (<test>) { <pause> return } <pause> <end> <effect> }");
    }
    if (oneIn(2)) extras_.emplace_back("script shrug on Poke *, Use * { Cycle { <pause> <pause> } }");
    if (walks && oneIn(2)) {
      // A position can find these on their way, where a sentence starts them again.
      define("errand", {"script errand on <trigger>, timer <period> { <effect> walkToObj(guy, x) <effect> }",
                        "script errand on <trigger>, Poke * { <effect> Loop { walkToPos(guy, 50, 0) delay(<period>) "
                        "walkToPos(guy, 100, 0) <effect> } }",
                        "script errand on Use a, Use a <thing> { <effect> Cycle { <pause> <pause> } <effect> }"});
      extras_.emplace_back("<errand>");
    }
    if (oneIn(3)) extras_.emplace_back("script idle on start { Loop { <pause> delay(<period>) } }");
  }

  void addEvents() {
    define("simple", {"fireEvent(<event>)"});
    define("nested",
           {"Seq { waitEvent(<event>) <effect> }", "Race { waitEvent(<event>) Seq { delay(<period>) <effect> } }"});
    extras_.emplace_back("script heard on event <event> { Once { <nested> } <effect> }");
    extras_.emplace_back("script arrive on enter <room> { if (<test>) do Once { <simple> } }");
  }

  void addTimers() {
    define(
        "timer",
        {"script late on timer <period> { <body> }", "script tick on timer <period> repeat { <effect> }",
         "script idler on timer <period> repeat { <pause> }",
         "script round on start { Loop { delay(<period>) varSet(g, true) delay(<period>) varSet(g, false) } }",
         "script window on Use x { varSet(f, true) Race { waitEvent(\"Never\") delay(<period>) } varSet(f, false) }"});
    extras_.emplace_back("<timer>");
  }

  void addRoutines() {
    define("effect", {"varSet(mood, \"cross\")", "bump(<small>)"});
    define("atom", {"mood = \"calm\"", "isOdd()"});
    others_.push_back({"routines.carl",
                       "count : int\nfunction bump takes by : int { if (<flag>) { count = (count + by) % 3; } else { "
                       "hide \"<item>\"; } }\n"
                       "function isOdd returns bool { if (count == 1) { return true; } return <flag>; }\n"});
  }

  void addLists() {
    define("listed", {"option \"\" + t for (t in [a, b, a]) if (has(t) or <atom>) do { inventoryRemove(t) <simple> }",
                      "option t for (t in [\"calm\", \"cross\"]) if (t <> mood and <atom>) do { mood = t <simple> }",
                      "option \"\" + t for (t in [0, 1, 2]) if (t > n or <flag>) do { <simple> n = t }"});
    define("atom", {"mood = \"cross\""});
    define("nested", {"Choose { <listed> }", "Choose { option \"A\" if (<test>) do <simple> <listed> }", "run(menu)"});
    extras_.emplace_back("script menu { Choose { <listed> option \"Bye\" do return } goto(menu) }");
  }

  void addDictionary() {
    define("key", {"\"p\"", "\"q\"", "mood"});
    define("effect", {"Said[<key>] = <small>", "Forget(<key>)", "Tally(<key>)"});
    define("atom", {"Knows(<key>)", "Get(Said, <key>, 1) = <small>", "Knows(\"p\") and Said[\"p\"] > 0"});
    define("first", {"", " := {\"q\": 1}"});
    define("glance", {"", "", "", "if Length(Said) = 2 then h := true;", "for Each in Said do f := Each = K;"});
    others_.push_back({"said.scriptarin",
                       "var Said: dictionary of string to integer<first>;\n"
                       "function Knows(K: string): boolean; begin return K in Said; end;\n"
                       "procedure Forget(K: string); begin <glance> Remove(Said, K); end;\n"
                       "procedure Tally(K: string); begin if Get(Said, K, 0) < 2 then Said[K] += 1; end;\n"});
  }

  void addMind() {
    define("simple", {"fireEvent(\"Prod\")"});
    define("atom", {"Mind.state = \"Busy\"", "Mind.Count = 1"});
    define("deed",
           {"<flag> := <bool>;", "Count := (Count + 1) mod 2;", "Log(Count);", "if Has(<item>) then <flag> := true;"});
    define("idling", {"", "wait(0.04);", "wait until <flag>;", "Count := Ord(GetPlayerInput());"});
    others_.push_back(
        {"mind.scriptarin",
         "class Mind;\nvar Count: integer;\n"
         "function Ord(N: integer): integer; begin if N > 4 then return 1; return 0; end;\n"
         "state Calm; initial;\nbegin\n  event OnProd(); begin <deed> goto Busy; end;\n  loop: <idling> <deed>\nend;\n"
         "state Busy;\nbegin\n  var Prodded: boolean;\n  event OnProd(); begin if Prodded then <deed> Prodded := true; "
         "end;\n"
         "  init: <idling> <deed> if <flag> then goback;\nend;\n"});
  }

  std::vector<std::string> extras_;
  std::vector<MemoryFile> others_;
};

/// Only so many days' work can be done, so every position can be visited. That is enough to pass a counter's limits.
class Bookkeeper : Grammar {
 public:
  explicit Bookkeeper(u64 seed) : Grammar(seed) {
    define("price", {"2", "5", "9", "30"});
    define("flag", {"f", "g"});
    define("number", {"coins", "coins", "fish"});
    define("atom",
           {"<number> >= <price>", "<number> < <price>", "<number> = <price>", "coins >= fish * 2", "coins * 3 > 100",
            "Floor(coins / 4) >= <price>", "coins + fish > 70", "best > <price>", "<flag>", "not <flag>"});
    define("atom", {"Watch(hours, 1) < 5", "Watch(hours, 5) = 2", "hours > 60"});
    define("gain", {"coins += 20", "coins += 23", "fish += 9", "fish += 12"});
    define("deed", {"if (coins >= 9) { coins -= 9 <flag> = true }", "Once { coins -= <price> }",
                    "coins += fish * 3 fish = 0", "Once { coins += fish }", "coins = Floor(coins / 2)",
                    "coins = min(coins, <price>)", "Once { best = coins }", "if (fish > 0) fish -= 3",
                    "if (<atom>) <flag> = true", "if (<atom>) <flag> = false", "if (<atom>) broken = true",
                    "Choose { <option> <option> option \"No\" do log(1) }", "Choose { <option> }"});
    define("option",
           {"option \"Yes\" if (<atom>) do { <flag> = true }", "option \"Oops\" if (<atom>) do { broken = true }",
            "option \"Pay\" if (coins >= 30) do { coins -= 30 done = true }"});
    define("limit",
           {"", "", "never debt when coins < 0", "never glut when coins > 150 and f", "ending rich when coins >= 100"});
  }

  std::vector<MemoryFile> files() {
    std::string story = expand(R"(verbs Use, Poke
var best = 0 var days = 0 var hours = 0
var f = false var g = false var broken = false var done = false
room r { player guy object a object b object c object d object e }
script work on Use a { if (days < 9) { days += 1 hours += 17 <gain> } }
script toil on Poke a if (days < 2) { days += 1 hours += <price> <gain> }
script one on Use b { <deed> }
script two on Use c { <deed> }
script three on Use d if (<atom>) { <deed> }
script finish on Use e { if (not broken and (<atom> or <atom>)) done = true }
ending won final when done
<limit>
)");
    for (const std::string number : {"coins", "fish"}) {
      const std::array homes{number, number, "Pack." + number, std::string(number == "fish" ? "Stock[0]" : "Stock[1]"),
                             "Bag[\"" + number + "\"]"};
      story = std::regex_replace(story, std::regex(number), homes[below(homes.size())]);
    }
    return {{"game.adv", story}, {"books.scriptarin", R"(var coins, fish: real;
type Goods = record coins: real; Open: boolean; fish: real; end;
var Pack: Goods;
var Stock: array of real := [0.0, 0.0];
var Bag: dictionary of string to real := {"coins": 0.0, "fish": 0.0};
function Watch(Hours: real; Long: integer): integer;
begin
  if Long = 1 then return Floor(Hours) mod 12;
  return Floor(Hours / 5) mod 4;
end;
)"}};
  }
};

}  // namespace

std::vector<MemoryFile> randomLedger(u64 seed) { return Bookkeeper(seed).files(); }

std::pair<std::vector<MemoryFile>, std::vector<MemoryFile>> randomPatch(u64 seed) {
  Author author(seed);
  const std::vector<MemoryFile> before = author.files();
  return {before, author.patched(before)};
}

std::vector<MemoryFile> randomGame(u64 seed) { return Author(seed).files(); }

}  // namespace fabula::tests
