#include "programs.hpp"

#include <random>
#include <vector>

namespace fabula::authoring {
namespace {

enum Sort { Int, Real, Bool, Text, Item, Tree, Ints, Grid, Items, Bag, Shelf, Knack, Being, kSorts };
constexpr const char* kSortNames[] = {"integer",
                                      "real",
                                      "boolean",
                                      "string",
                                      "Item",
                                      "Tree",
                                      "array of integer",
                                      "array of array of integer",
                                      "array of Item",
                                      "dictionary of string to integer",
                                      "Shelves",
                                      "Knack",
                                      "Being"};
constexpr const char* kFirstValues[] = {"3",
                                        "1.5",
                                        "true",
                                        "\"añb\"",
                                        "Made(1)",
                                        "Sapling()",
                                        "[4, 5, 6]",
                                        "[[1, 2, 3], [4, 5, 6], [7, 8, 9]]",
                                        "[Made(1), Made(2), Made(3)]",
                                        R"({"a": 1, "bee": 2, "été": 3})",
                                        "{Point(0, 1): [1, 2, 3], Point(1, 1): [4, 5, 6]}",
                                        "Doubled",
                                        "Being"};
constexpr const char* kPrelude = R"(
type Item = record N: integer; X: real; S: string; end;
type Tree = record N: integer; Kids: array of Tree; end;
function Made(N: integer): Item; begin result.N := N; result.X := N / 4; result.S := "i" + N; end;
type Shelves = dictionary of point to array of integer;
type Knack = function(N: integer): integer;
type Hue = (Red, Green, Blue);
function Doubled(N: integer): integer; begin return N mod 50 * 2; end;
function Tallied(N: integer): integer; begin Log(N); return count(Mote); end;
function Odder(A, B: integer): boolean; begin return BitAnd(A, 3) > BitAnd(B, 3); end;
function Lighter(A, B: Item): boolean; begin return A.N < B.N; end;
function Pushed(A: array of integer; N: integer): array of integer; begin Append(A, N); return A; end;
procedure Squash(M: Mote); begin destroy M; end;
function IsHeavy(M: Mote): boolean; begin if M = none then return false; return M.Mass > 1 or M.Tag = "a"; end;
function Weighed(M: Mote): integer; begin if M <> none then result := M.Mass; end;
function Sapling(): Tree; begin SetLength(result.Kids, 1); end;
operator +(L, R: Item): Item; begin result.N := (L.N + R.N) mod 99; result.X := R.X; result.S := L.S; end;
)";

constexpr const char* kMotes = R"(
class Mote; spawned;
var Mass := 1; var Tag: string; var Mate: Mote;
procedure Create(N: integer; S: string); begin Mass := N; Tag := S; end;
function Burst(): integer; begin result := Mass; Squash(self); end;
function Weigh(Depth: integer): integer;
begin
  if Depth > 0 then return Weigh(Depth - 1) + Mass;
  if Mass = 7 then Squash(self);
  return 0;
end;
class Spark expands Mote; spawned;
state Glowing; begin init: Log(Mass); exit: Log(Name); end;
class Ember expands Mote; spawned;
state Cold; begin end;
)";

struct Name {
  std::string text;
  Sort sort;
  bool byReference = false;
};

struct Callable {
  std::string name;
  std::vector<Name> parameters;
  Sort result = kSorts;
  bool method = false;
};

class Author {
 public:
  explicit Author(u64 seed) : random_(seed) {}

  std::string game() {
    std::string text = kPrelude;
    for (int sort = 0; sort < Being; ++sort) text += variable("G", static_cast<Sort>(sort), false);
    for (const Sort result : {Int, Text}) text += native(result, false);
    for (int count = 0; count < 6; ++count) text += routine(signature(false), true);
    text += "class Being; abstract;\n";
    inClass_ = true;
    for (const Sort sort : {Int, Int, Real, Text, Ints, Grid, Item}) {
      text += variable("F", sort, false);
      fields_.push_back(names_.back());
    }
    text += native(chance(50) ? Real : kSorts, true);
    std::vector<Callable> methods;
    for (int count = 0; count < 3; ++count) text += routine(methods.emplace_back(signature(true)), true);
    text += "latent procedure Rest(var N: integer; S: string);\n" +
            block({{"N", Int}, {"S", Text}}, "wait(0.02); N++; Log(S);");
    text += behaviour();
    text += "class Elf expands Being;\n" + routine(methods[0], false) +
            "class Imp expands Being;\nclass Elk expands Elf;\n" + kMotes;
    return text;
  }

 private:
  u32 below(std::size_t limit) { return static_cast<u32>(random_() % limit); }
  bool chance(u32 percent) { return below(100) < percent; }
  std::string oneOf(std::initializer_list<const char*> texts) { return texts.begin()[below(texts.size())]; }
  Sort anySort() { return chance(35) ? Int : static_cast<Sort>(below(inClass_ ? kSorts : Being)); }
  std::string fresh(const char* prefix) { return prefix + std::to_string(++counter_); }

  /// Operands are drawn from left to right on every compiler.
  static std::string joined(std::initializer_list<std::string> parts) {
    std::string text;
    for (const std::string& part : parts) text += part;
    return text;
  }

  std::string variable(const char* prefix, Sort sort, bool computed) {
    const std::string name = fresh(prefix);
    const bool bare = sort <= Item && chance(30);
    const std::string first = bare ? "" : " := " + (computed ? value(sort, 2) : kFirstValues[sort]);
    names_.push_back({name, sort});
    return "var " + name + ": " + kSortNames[sort] + first + ";\n";
  }

  std::string index(int depth) {
    if (!counters_.empty() && chance(40)) return counters_[below(counters_.size())] + " mod 3";
    if (chance(50) || depth <= 0) return std::to_string(below(3));
    return chance(1) ? value(Int, 0) : "Abs(" + value(Int, depth - 1) + ") mod 3";
  }

  std::string word() { return chance(2) ? value(Text, 0) : oneOf({"\"a\"", "\"bee\"", "\"été\"", "(\"b\" + \"ee\")"}); }
  std::string spot(int depth) { return "Point(" + index(depth) + " mod 2, 1)"; }

  std::string named(Sort sort) {
    std::vector<const Name*> fitting;
    for (const Name& name : names_) {
      if (name.sort == sort) fitting.push_back(&name);
    }
    if (fitting.empty()) return "";
    return fitting[std::max(below(fitting.size()), below(fitting.size()))]->text;
  }

  std::string place(Sort sort, int depth) {
    if (inClass_ && chance(12)) {
      for (const Name& field : fields_) {
        if (field.sort == sort) return value(Being, 0) + '.' + field.text;
      }
    }
    if (chance(60)) return named(sort);
    switch (sort) {
      case Int:
        if (chance(20)) return place(Tree, depth) + ".N";
        if (chance(25)) return joined({place(Bag, depth), "[", word(), "]"});
        return chance(30) ? place(Item, depth) + ".N" : joined({place(Ints, depth), "[", index(depth), "]"});
      case Real: return inClass_ && chance(20) ? "Position.X" : place(Item, depth) + ".X";
      case Text: return place(Item, depth) + ".S";
      case Item: return joined({place(Items, depth), "[", index(depth), "]"});
      case Ints:
        if (chance(35)) return joined({place(Shelf, depth), "[", spot(depth), "]"});
        return joined({place(Grid, depth), "[", index(depth), "]"});
      default: return named(sort);
    }
  }

  std::string call(Sort result, int depth) {
    std::vector<const Callable*> fitting;
    for (const Callable& each : callables_) {
      if (each.result == result || result == kSorts) fitting.push_back(&each);
    }
    if (fitting.empty()) return "";
    const Callable callee = *fitting[below(fitting.size())];
    std::string text = (callee.method && chance(60) ? value(Being, 0) + '.' : "") + callee.name + "(Fuel - 1";
    for (const Name& parameter : callee.parameters) {
      text += ", " + (parameter.byReference ? place(parameter.sort, depth - 1) : value(parameter.sort, depth - 1));
    }
    return text + ')';
  }

  std::string binary(Sort left, std::initializer_list<const char*> operators, Sort right, int depth) {
    return joined({"(", value(left, depth - 1), " ", oneOf(operators), " ", value(right, depth - 1), ")"});
  }

  std::string fromLibrary(int depth) {
    switch (below(12)) {
      case 0: return joined({"Get(", value(Bag, depth), ", ", value(Text, depth), ", ", value(Int, depth), ")"});
      case 1: return "Length(" + value(chance(50) ? Bag : Shelf, depth) + ')';
      case 2: return joined({"IndexOf(", value(Ints, depth), ", ", value(Int, 0), ")"});
      case 3: return joined({"IndexOf(", value(Text, depth), ", ", word(), ")"});
      case 4:
        return joined({oneOf({"BitAnd(", "BitOr(", "BitXor(", "WrapAdd(", "WrapMultiply("}), value(Int, depth), ", ",
                       value(Int, depth), ") mod 999"});
      case 5:
        return joined({oneOf({"ShiftLeft(", "ShiftRight("}), value(Int, depth), ", ", index(depth), " * 32) mod 999"});
      case 6:
        return joined({oneOf({"Floor(", "Ceil("}), oneOf({"Tan(", "Exp(", "("}), "Clamp(", value(Real, depth),
                       ", -1.5, 1.5)) * 9)"});
      case 7: return joined({"Ord(Hue(", index(depth), "))"});
      case 8: return joined({"Ord((", value(Text, depth), " + \"xyz\")[", index(depth), "])"});
      case 9: return oneOf({"count(Mote)", "count(Spark)"});
      default: return joined({place(Knack, depth), "(", value(Int, depth), ")"});
    }
  }

  std::string integer(int depth) {
    if (depth <= 0)
      return chance(1) && chance(30) ? "9223372036854775807" : oneOf({"0", "1", "2", "7", "(-5)", "64", "Random(9)"});
    if (chance(30)) return fromLibrary(depth - 1);
    switch (below(12)) {
      case 0:
        return joined({"(", value(Int, depth - 1), oneOf({" div ", " mod "}),
                       oneOf({"1", "2", "7", "8", "(-1)", "(-3)", "4294967295"}), ")"});
      case 1:
        return joined({"(", value(Int, depth - 1), oneOf({" div ", " mod "}), "(Abs(", value(Int, 0), ") + ",
                       chance(3) ? "0" : "1", "))"});
      case 2: return joined({oneOf({"Min(", "Max("}), value(Int, depth - 1), ", ", value(Int, depth - 1), ")"});
      case 3: return joined({oneOf({"Trunc(", "Round("}), "Sin(", value(Real, depth - 1), ") * 50)"});
      case 4: return "Length(" + value(chance(50) ? Text : Ints, depth - 1) + ')';
      case 5: return "(-" + value(Int, depth - 1) + ')';
      default: return binary(Int, {"+", "-", "*", "+"}, Int, depth);
    }
  }

  std::string real(int depth) {
    if (depth <= 0) return oneOf({"0.5", "2.0", "0.1", "(-3.25)"});
    switch (below(8)) {
      case 0:
        return joined({"(", value(Real, depth - 1), " / ",
                       chance(60) ? oneOf({"4", "3", "0.5"}) : "(0.25 + Abs(" + value(Real, depth - 1) + "))", ")"});
      case 1: return "Sqrt(Abs(" + value(Real, depth - 1) + "))";
      case 2: return joined({oneOf({"Min(", "Max("}), value(Real, depth - 1), ", ", value(Real, depth - 1), ")"});
      case 3: return binary(Int, {"+", "*"}, Real, depth);
      case 4: return joined({"Lerp(", value(Real, depth - 1), " mod 2.5, Pi, Pow(0.5, ", index(depth - 1), "))"});
      default: return binary(Real, {"+", "-", "*"}, Real, depth);
    }
  }

  std::string truth(int depth) {
    const auto compared = [&](Sort sort) { return binary(sort, {"<", "<=", ">", ">=", "=", "<>"}, sort, depth); };
    switch (below(depth <= 0 ? 3 : 11)) {
      case 3:
        return chance(50)   ? compared(Real)
               : chance(50) ? binary(Text, {"in"}, Bag, depth)
                            : binary(Bag, {"=", "<>"}, Bag, depth);
      case 4: return compared(Text);
      case 5: return binary(Bool, {"and", "or", "="}, Bool, depth);
      case 6: return "(not " + value(Bool, depth - 1) + ')';
      case 7: return inClass_ ? binary(Being, {"=", "<>"}, Being, depth) : binary(Ints, {"="}, Ints, depth);
      case 8:
        return joined({"(", letter(depth - 1), oneOf({" = ", " <> ", " < "}), chance(70) ? word() : letter(0), ")"});
      case 9: return oneOf({"IsHeavy(Mote)", "(Mote = none)", "(Mote <> none and IsHeavy(Mote.Mate))"});
      default: return compared(Int);
    }
  }

  std::string letter(int depth) { return joined({"(", value(Text, depth), " + \"aéz\")[", index(0), "]"}); }

  std::string text(int depth) {
    if (depth <= 0) return oneOf({"\"\"", "\"a\"", "\"été\"", "\"a longer text\""});
    if (chance(20)) return letter(depth - 1);
    if (chance(20))
      return joined({oneOf({"UpperCase(", "Trim("}), "Join(Split(", value(Text, depth - 1), ", \"a\"), \" \"))"});
    return joined({"Substring(", value(Text, depth - 1), " + ", value(static_cast<Sort>(below(Item)), depth - 1),
                   ", 0, ", oneOf({"1", "5", "20"}), ")"});
  }

  std::string value(Sort sort, int depth) {
    if (sort == Being)
      return chance(40) && !named(Being).empty() ? named(Being)
                                                 : oneOf({"self", "self", "Being", "Being(Imp)", "Being(Elk)"});
    if (depth > 0 && chance(15)) {
      if (std::string called = call(sort, depth); !called.empty()) return called;
    }
    if (chance(depth > 0 ? 30 : 70)) return place(sort, depth - 1);
    switch (sort) {
      case Int: return integer(depth);
      case Real: return real(depth);
      case Bool: return depth < 0 ? "false" : truth(depth);
      case Text: return text(depth);
      case Knack: return oneOf({"Doubled", "Tallied"});
      case Ints:
        return depth > 0 ? joined({"Slice(", value(Ints, depth - 1), " + ", place(Ints, 0), ", ", index(0), ", 5)"})
                         : place(Ints, 0);
      case Item: return depth > 0 ? binary(Item, {"+"}, Item, depth) : "Made(7)";
      default: return place(sort, depth - 1);
    }
  }

  std::string assignment() {
    const Sort sort = anySort();
    if (sort == Being) return "Log(Name);\n";
    const std::string target = place(sort, 1);
    if (sort == Text && chance(40)) return joined({target, " := ", target, " + \"-\" + ", value(Int, 1), ";\n"});
    if (sort == Text && chance(40)) return joined({target, " += ", text(1), ";\n"});
    if (sort == Int && chance(30)) return joined({target, oneOf({" += ", " -= "}), value(Int, 1), " mod 9;\n"});
    const std::string given = value(sort, 3);
    return target +
           " := " + (sort == Real ? "Max(-9.0, Min(9.0, " + given + "))" : given + (sort == Int ? " mod 100" : "")) +
           ";\n";
  }

  std::string libraryChange() {
    const std::string numbers = place(Ints, 1), bag = place(Bag, 1);
    switch (below(16)) {
      case 0: return joined({"Insert(", numbers, ", ", index(1), ", ", value(Int, 1), " mod 100);\n"});
      case 1: return joined({"Insert(", place(Items, 1), ", ", index(1), ", ", value(Item, 1), ");\n"});
      case 2: return joined({"if Length(", numbers, ") > 3 then Delete(", numbers, ", ", index(0), ");\n"});
      case 3: return joined({oneOf({"Reverse(", "Shuffle("}), place(chance(50) ? Ints : Items, 1), ");\n"});
      case 4: return joined({"Sort(", numbers, oneOf({"", ", Odder"}), ");\n"});
      case 5: return joined({"Sort(", place(Items, 1), ", Lighter);\n"});
      case 6: return joined({"if Length(", numbers, ") < 200 then ", numbers, " += ", value(Ints, 1), ";\n"});
      case 7: return joined({numbers, " := Pushed(", numbers, ", ", value(Int, 0), ");\n"});
      case 8: return joined({bag, "[", value(Text, 1), "] ", oneOf({":= ", "+= "}), value(Int, 1), " mod 9;\n"});
      case 9: {
        const std::string key = word();
        return joined({"Remove(", bag, ", ", key, "); ", bag, "[", key, "]++;\n"});
      }
      case 10:
        return joined({"spawn ", oneOf({"Mote", "Spark", "Ember"}),
                       chance(40) ? "" : joined({"(", value(Int, 0), ", ", value(Text, 0), ")"}), ";\n"});
      case 11:
        return joined({"for M in Mote do if M.Mass >= ", index(0), " then begin ",
                       oneOf({"destroy M", "Log(M.Burst())", "Log(M.Weigh(4))"}), oneOf({"; break", ""}), "; end;\n"});
      case 12: return joined({"for Key in ", bag, " do ", place(Bag, 0), "[Key] += Length(Key);\n"});
      case 13:
      case 14:
        return joined(
            {"for M in Mote do if M <> none then begin var Mate := M.Mate; if Mate = none then M.Mate := Mote ",
             "else begin if ", value(Bool, 1), " then ",
             oneOf({"destroy Mate", "Mate.Mass++", "Mate := Mate.Mate", "spawn Spark", "M.Mate := none"}), "; ",
             place(Int, 0), " := ", oneOf({"Weighed(Mate)", "Weighed(Mate)", "Mate.Mass"}), "; end; end;\n"});
      default: return joined({"for Letter in Substring(", value(Text, 1), ", 0, 4) do Log(Letter);\n"});
    }
  }

  std::string arrayChange() {
    switch (below(6)) {
      case 0: return joined({"Append(", place(Ints, 1), ", ", value(Int, 1), " mod 100);\n"});
      case 1: return joined({"Append(", place(Items, 1), ", ", value(Item, 1), ");\n"});
      case 2: return joined({"Append(", place(Grid, 1), ", ", value(Ints, 1), ");\n"});
      case 3: return joined({"Append(", place(Tree, 1), ".Kids, ", value(Tree, 1), ");\n"});
      case 4: return joined({place(Tree, 1), ".Kids[0] := ", value(Tree, 1), ";\n"});
      default:
        return joined({"SetLength(", place(chance(50) ? Ints : Items, 1), ", ", oneOf({"3", "3", "4", "9"}), ");\n"});
    }
  }

  std::string loop(int depth) {
    const std::string counter = fresh("I");
    const u32 form = below(5);
    std::string head, tail = "end;\n";
    if (form == 0) {
      head = "var " + counter + ": integer; while " + counter + " < 3 do begin " + counter + "++;\n";
    } else if (form == 1) {
      head = "var " + counter + ": integer; repeat " + counter + "++;\n";
      tail = "until " + counter + " > 2;\n";
    } else if (form == 2) {
      head = "for " + counter + " in [2, 0, 1] do begin\n";
    } else {
      head =
          "for " + counter + (form == 3 ? " := 0 to " + index(1) + " + 1" : " := 3 downto " + index(1)) + " do begin\n";
    }
    counters_.push_back(counter);
    const std::string body = statements(depth - 1);
    counters_.pop_back();
    return head + body + tail;
  }

  std::string ending() {
    if (!counters_.empty() && chance(60)) return oneOf({"break", "continue"});
    if (maySwitch_ && chance(70)) return oneOf({"goto Calm", "goto Busy", "goback"});
    return inState_ ? "Log(0)" : result_ == kSorts ? "return" : "return " + value(result_, 2);
  }

  std::string entityStatement() {
    if (mayWait_ && chance(40))
      return chance(50) ? oneOf({"wait(0.02);\n", "wait(0.01 * Random(5));\n", "wait until Random(2) = 0;\n"})
                        : joined({"Rest(", place(Int, 1), ", ", value(Text, 1), ");\n"});
    if (chance(4)) return oneOf({"destroy Elk;\n", "begin var Born: Being := spawn Imp; end;\n"});
    return joined(
        {"if Fuel > 0 then send ", value(Being, 0), ".Poke(Fuel - 1, ", value(Text, 1), ", ", value(Ints, 1), ");\n"});
  }

  std::string statement(int depth) {
    switch (below(depth > 0 ? 20 : 14)) {
      case 0:
      case 1: return variable("L", anySort(), true);
      case 2: return arrayChange();
      case 8:
      case 9:
      case 10: return libraryChange();
      case 3:
      case 4:
        if (const std::string called = call(kSorts, 2); !called.empty()) return called + ";\n";
        return assignment();
      case 5: return chance(30) ? "Log(" + value(static_cast<Sort>(below(Tree)), 2) + ");\n" : assignment();
      case 6: return joined({"if ", value(Bool, 2), " then ", ending(), ";\n"});
      case 7: return inClass_ ? entityStatement() : assignment();
      case 14:
      case 15:
        return joined({"if ", value(Bool, 2), " then begin\n", statements(depth - 1), "end else begin\n",
                       statements(depth - 1), "end;\n"});
      case 16: return joined({"case ", value(Int, 1), " of 0, 2: ", assignment(), "3..9: ", assignment(), "end;\n"});
      case 17:
      case 18:
      case 19: return loop(depth);
      default: return assignment();
    }
  }

  std::string statements(int depth) {
    const std::size_t outer = names_.size();
    std::string text;
    for (u32 count = 1 + below(4); count > 0; --count) text += statement(depth);
    names_.resize(outer);
    return text;
  }

  std::string block(const std::vector<Name>& parameters, const std::string& end,
                    const std::string& start = "var Fuel: integer := 1;") {
    const std::size_t outer = names_.size();
    names_.insert(names_.end(), parameters.begin(), parameters.end());
    std::string text = "begin " + start + '\n' + statements(static_cast<int>(below(3))) + end + " end;\n";
    names_.resize(outer);
    return text;
  }

  Callable signature(bool method) {
    Callable made{.name = fresh("R"), .result = chance(25) ? kSorts : anySort(), .method = method};
    if (made.result == Being) made.result = Int;
    for (u32 count = below(4); count > 0; --count) {
      const Sort sort = anySort();
      made.parameters.push_back({fresh("P"), sort, sort != Being && chance(40)});
    }
    return made;
  }

  std::string native(Sort result, bool method) {
    const Name parameter{"Given", static_cast<Sort>(below(Tree))};
    callables_.push_back({fresh("Host"), {parameter}, result, method});
    const std::string rest = callables_.back().name + "(Fuel: integer; Given: " + kSortNames[parameter.sort] + ')';
    return result == kSorts ? "native procedure " + rest + ";\n"
                            : "native function " + rest + ": " + kSortNames[result] + ";\n";
  }

  /// `Fuel` shrinks with each call, which ends those that may call themselves.
  std::string routine(const Callable& declared, bool first) {
    std::string text = (declared.result == kSorts ? "procedure " : "function ") + declared.name + "(Fuel: integer";
    for (const Name& parameter : declared.parameters) {
      text += (parameter.byReference ? "; var " : "; ") + parameter.text + ": " + kSortNames[parameter.sort];
    }
    const bool gives = declared.result != kSorts, recursive = !first || chance(30);
    text += gives ? std::string("): ") + kSortNames[declared.result] + ";\n" : ");\n";
    if (recursive && first) callables_.push_back(declared);
    result_ = declared.result;
    maySwitch_ = declared.method && chance(10);
    names_.insert(names_.end(), declared.parameters.begin(), declared.parameters.end());
    const std::string end = gives ? "return " + value(result_, 2) + ';' : "";
    names_.resize(names_.size() - declared.parameters.size());
    text +=
        block(declared.parameters, end,
              recursive ? std::string("if Fuel < 0 then return ") + (gives ? kFirstValues[result_] : "") + ';' : "");
    if (!recursive) callables_.push_back(declared);
    result_ = kSorts;
    maySwitch_ = false;
    return text;
  }

  std::string reaction(bool gateway) {
    maySwitch_ = !gateway;
    inState_ = gateway;
    const std::string head = " OnPoke(Fuel: integer; Word: string; Numbers: array of integer);\n";
    const std::vector<Name> parameters{{"Word", Text}, {"Numbers", Ints}};
    if (!gateway) return "event" + head + block(parameters, "", "");
    return "gateway" + head + block(parameters, "if " + value(Bool, 1) + " then reject; accept;", "");
  }

  std::string behaviour() {
    std::string text = reaction(false) + (chance(50) ? reaction(true) : "");
    for (const char* state : {"Calm", "Busy"}) {
      text += std::string("state ") + state + ";\nbegin\n" + (chance(40) ? reaction(chance(30)) : "");
      const std::size_t outer = names_.size();
      inState_ = true;
      text += "init: " + variable("V", chance(50) ? Int : Text, false);
      for (const std::string section : {"", "loop: ", "exit: "}) {
        mayWait_ = section != "exit: " && chance(40);
        maySwitch_ = section == "loop: ";
        if (maySwitch_ || chance(60))
          text += section + block({}, maySwitch_ ? "if Random(3) = 0 then " + oneOf({"goto Calm;", "goto Busy;"}) : "",
                                  "var Fuel: integer := 2;");
      }
      mayWait_ = false;
      names_.resize(outer);
      text += "end;\n";
    }
    inState_ = false;
    return text;
  }

  std::mt19937_64 random_;
  u32 counter_ = 0;
  std::vector<Name> names_, fields_;
  std::vector<std::string> counters_;
  std::vector<Callable> callables_;
  Sort result_ = kSorts;
  bool inClass_ = false, inState_ = false, maySwitch_ = false, mayWait_ = false;
};

}  // namespace
}  // namespace fabula::authoring

std::string fabula::randomProgram(u64 seed) { return authoring::Author(seed).game(); }
