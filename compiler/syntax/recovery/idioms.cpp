#include "compiler/syntax/recovery/idioms.hpp"

#include "compiler/source/names.hpp"

namespace fabula::syntax {
namespace {

// The first that fits is used. {} in a message is the marked part as the author wrote it.
// clang-format off
constexpr Idiom kIdioms[] = {
    // Operators
    {"S", "« == »", "Scriptarin compares with '=', not {}", "", "="},
    {"S", "« == »", "Scriptarin assigns with ':=', not {}", "", ":="},
    {"S", "« != »", "Scriptarin writes 'not equal' as '<>'", "", "<>"},
    {"S", "const N « := »", "a constant gets its value with '=', not ':='", "", "="},
    {"S", "« = »", "'=' compares; an assignment is written ':='", "", ":="},
    {"S", "« : = »", "':=' is written without a space", "", ":="},
    {"S", "« := »", "':=' assigns; a comparison is written '='", "", "="},
    {"S", "« % »", "Scriptarin writes a remainder with 'mod'", "", "mod"},
    {"S", "« *=|/= »", "Scriptarin has no {}", "write it out, as in 'X := X * 2'"},
    {"R", "AND|OR|NOT|RESTRICTION N _ _ « &&|and »", "conditions in a RESTRICTION are joined with 'AND'", "", "AND"},
    {"R", "AND|OR|NOT|RESTRICTION N _ _ « |||or »", "conditions in a RESTRICTION are joined with 'OR'", "", "OR"},
    {"ASR", "« && »", "this language writes '&&' as 'and'", "", "and"},
    {"ASR", "« || »", "this language writes '||' as 'or'", "", "or"},
    {"ASR", "« ! »", "this language writes '!' as 'not'", "", "not"},
    {"C", "« and »", "CARL writes 'and' as '&&'", "", "&&"},
    {"C", "« or »", "CARL writes 'or' as '||'", "", "||"},
    {"C", "« not »", "CARL writes 'not' as '!'", "", "!"},
    {"C", "« <>|!== »", "CARL writes 'not equal' as '!='", "", "!="},
    {"C", "« := »", "CARL assigns with '=', not ':='", "", "="},
    {"C", "^ N « == »", "'==' compares; an assignment is written '='", "", "="},
    {"C", "« = »", "'=' assigns; a comparison is written '=='", "", "=="},
    {"ACR", "« === »", "a comparison is written '=='", "", "=="},
    {"ACSR", "« => »", "'greater or equal' is written '>='", "", ">="},
    {"ACSR", "« = < »", "'less or equal' is written '<='", "", "<="},
    {"ACSR", "« –|—|− »", "{} is a dash, not a minus sign", "", "-"},
    {"ACSR", "« × »", "multiplication is written '*'", "", "*"},
    {"A", "option S « when »", "an option's condition follows 'if', in parentheses", "write: option \"Text\" if (CONDITION) do STATEMENT"},
    {"ASR", "S « N » N|S", "{} follows a string's closing quote", "write \\\" for a quote within a string, and join values with '+'"},
    {"AR", "« %|mod »", "this language has no remainder operator", "compute it in CARL or Scriptarin"},

    // The adventure language
    {"A", "var N « := »", "a variable gets its first value with '='", "", "="},
    {"A", "var N « : _ »", "a variable takes its type from its first value", "write, for example: var coins = 0"},
    {"A", "^ N « ++ »", "the adventure language has no '++'", "write, for example: coins += 1"},
    {"A", "^ N « *=|/= »", "the adventure language has no {}", "write it out, as in 'coins = coins * 2'"},
    {"A", "^ N « :=|== »", "the adventure language assigns with '=', not {}", "", "="},
    {"A", "const N « := »", "a constant gets its value with '='", "", "="},
    {"A", "^ « const » N =", "a constant is declared outside any script", "move it to the top of the file, or declare a local with 'var'"},
    {"A", "^ « goto|run » N", "a script's name stands in parentheses after {}", "write, for example: goto(ship)"},
    {"A", "script N ( « N » )|,", "a parameter needs a type", "write, for example: script pay(who: thing, price: real)"},
    {"A", "^ while « N|not »", "a condition stands in parentheses", "write: while (CONDITION) { ... }"},
    {"A", "^ « for » N in", "what a 'for' goes over stands in parentheses", "write: for (NAME in ARRAY) { ... }"},
    {"A", "^ « for » ( var|N N|= =|V", "the adventure language's 'for' goes over an array", "write 'for (NAME in ARRAY) { ... }', or count with 'while'"},
    {"A", "^ « otherwise » N|{|do|if", "'otherwise' stands last in a 'Choose', after its options", "after an 'if', write 'else'"},
    {"A", "« - > END|DONE »", "the adventure language has no divert", "end the script with 'return'"},
    {"A", "« - > » N", "the adventure language has no divert", "go to another script with goto(NAME), or come back from it with run(NAME)"},
    {"A", "« < < jump » N", "the adventure language has no '<<jump>>'", "go to another script with goto(NAME)"},
    {"A", "« < < set »", "the adventure language has no '<<set>>'", "write: NAME = VALUE"},
    {"A", "« < < if »", "the adventure language has no '<<if>>'", "write: if (CONDITION) { ... } else { ... }"},
    {"A", "^ « *|+ » [|V", "a choice doesn't start with {}", "write: Choose { option \"Text\" do STATEMENT }, with 'once' after the text to offer it once"},
    {"A", "^ « - > » S", "a choice doesn't start with '->'", "write: Choose { option \"Text\" do STATEMENT }"},
    {"A", "^ « ===|== » N", "the adventure language has no knots", "write: script NAME { ... }"},
    {"A", ") « then »", "an 'if' is followed by 'do', not 'then'", "", "do"},
    {"A", "« elseif|elif|elsif »", "the adventure language writes {} as 'else if'", "", "else if"},
    {"A", "if « N|not »", "a condition stands in parentheses", "write: if (CONDITION) do STATEMENT"},
    {"A", "on|, N N « with|on|onto|to|at|in|into » N {|,|if", "a sentence's two objects stand side by side, without {}", "", kRemove},
    {"A", "on « V » {|,|if", "a trigger needs more than this", "write 'Verb object', 'event \"Name\"', 'timer MS', 'enter ROOM', 'leave ROOM' or 'start'"},
    {"A", "script N « when »", "a script's triggers follow 'on'", "", "on"},
    {"A", "script « on » N N {|,|if", "this script has no name", "write: script NAME on TRIGGER { ... }"},
    {"A", "^ « on » N", "a trigger belongs to a script with a name", "write: script NAME on TRIGGER { ... }"},
    {"A", "ending|never N « if »", "an ending's condition follows 'when'", "", "when"},
    {"A", "at|walkspot « V , V »", "a position stands in parentheses", "write, for example: at (20, 200)"},
    {"A", "^ « object|character|player|exit » N", "{} is declared inside a room", "move it between a room's braces"},
    {"A", "^ « option » V", "an option stands directly inside a 'Choose'", "write: Choose { option \"Text\" do STATEMENT }"},
    {"A", "^ « N » S", "an effect's arguments stand in parentheses", "write, for example: log(\"Hello\")"},

    // CARL
    {"C", "« else if »", "CARL writes 'else if' as one word", "", "elseif"},
    {"C", "« elif|elsif »", "CARL writes {} as 'elseif'", "", "elseif"},
    {"C", "^ N « » int|real|bool|string|point", "a ':' stands between a variable's name and its type", "", ":"},
    {"C", "N : N « = »", "a declaration can't give a value, since every variable starts at zero", "assign it in a statement of its own, within an action or function"},
    {"C", "^ « int|real|bool|string|point|var|float N » ;|=", "CARL declares a variable as 'name : type'", "write, for example: score : int"},
    {"C", "^ N « +=|-=|*=|/=|++ »", "CARL has no {}", "write it out, as in 'x = x + 1;'"},
    {"C", "^ N « - - » ;", "CARL has no '--'", "write it out, as in 'x = x - 1;'"},
    {"C", "function N « ( »", "a function's parameters follow 'takes'", "write: function NAME takes a : int b : int returns int { ... }"},
    {"C", "action N « (|takes »", "an action has no parameters", "write 'action NAME { ... }', or make it a function"},
    {"C", "N : N « , »", "parameters and variables are not separated by commas", "", kRemove},
    {"C", "^ N « ( ) »", "a call has no parentheses in CARL", "", kRemove},
    {"C", "^ N « ( V , »", "a call's arguments follow its name, without parentheses or commas", "write, for example: setText \"score\" \"0\";"},
    {"C", "=|(|+|-|*|/|return|if|while|==|<|> « N ( »", "a call with a result stands in square brackets", "write: [NAME ARGUMENT ARGUMENT]"},
    {"C", "« ( V , V ) »", "a point stands in angle brackets", "write, for example: <10, 20>"},
    {"C", "^ N V « , »", "arguments are separated by spaces, not commas", "", kRemove},
    {"C", "$ « N » V|=|[|(|;", "a statement stands inside an action or a function", "move it into 'action start { ... }'"},
    {"C", "^ « for » ( N _", "CARL's only loop is 'while'", "write: while (i < 10) { ... i = i + 1; }"},
    {"C", "^ « for » N =|:=", "CARL's only loop is 'while'", "write: while (i < 10) { ... i = i + 1; }"},
    {"C", "^ « for » N in _ {", "CARL's only loop is 'while'", "write: while (i < 10) { ... i = i + 1; }"},

    // Scriptarin
    {"S", "« ; » else", "a ';' before 'else' ends the 'if' too soon", "", kRemove},
    {"S", "« { » N N|for|to|in|of|and|or|not|if|until|while|}", "braces don't make a comment in Scriptarin", "write /* ... */"},
    {"S", "« { »", "Scriptarin groups statements with 'begin' and 'end', not braces", "", "begin"},
    {"S", "« { »", "Scriptarin groups statements with 'begin' and 'end', not braces", "", "then begin"},
    {"S", "« { »", "Scriptarin groups statements with 'begin' and 'end', not braces", "", "do begin"},
    {"S", "« } »", "Scriptarin groups statements with 'begin' and 'end', not braces", "", "end"},
    {"S", "« } »", "Scriptarin groups statements with 'begin' and 'end', not braces", "", "end ;"},
    {"S", "@ « N|if|while|for|goto »", "a state's statements stand under 'init:', 'loop:' or 'exit:'", "write one of these before it"},
    {"S", "function N ( ) « ; »", "a function needs a result type", "write ': TYPE' before the ';', or make it a procedure"},
    {"S", ") « : N » ; begin|var", "only a function has a result type", "remove the type, or declare this with 'function'"},
    {"S", "« elseif|elif|elsif »", "Scriptarin writes {} as 'else if'", "", "else if"},
    {"S", "class N « extends|inherits|: » N", "a class names its base with 'expands'", "", "expands"},
    {"S", "class N « ( » N", "a class names its base with 'expands'", "write: class NAME expands BASE;"},
    {"S", "« virtual|override|overload|forward ; »", "Scriptarin needs no {}: every method is virtual, and order doesn't matter", "", kRemove},
    {"S", "^ « endif|endwhile|fi »", "Scriptarin has no {}", "group statements with 'begin' and 'end'"},
    {"S", "^ « wait » V", "the time to wait stands in parentheses", "write, for example: wait(1.5)"},
    {"S", "^ « int|integer|real|float|string|boolean|bool N » ;|=|:=", "Scriptarin declares a variable as 'var Name: type'", "write, for example: var Score: integer := 0;"},
    {"S", "(|,|; « int|integer|real|float|string|boolean|bool N » )|,|;", "a parameter is written 'Name: type'", "write, for example: procedure Hit(Force: integer);"},
    {"S", "array « [ »", "an array has no fixed size", "write 'array of TYPE', and size it with SetLength"},
    {"S", "^ for « ( »", "Scriptarin's 'for' counts from one value to another", "write: for I := 0 to 9 do STATEMENT"},
    {"S", "^ « ++|-- » N", "{} follows its variable", "write, for example: Count++"},
    {"S", "send N « ( »", "'send' needs both a receiver and a message", "write: send Receiver.Message(arguments)"},

    // REA
    {"R", "RULE N . N « = »", "a RULE sets its field with ':='", "", ":="},
    {"R", "OUTPUT|TRANSFER|CONSTANT N « = »", "a field is set with ':='", "", ":="},
    {"R", "OUTPUT|TRANSFER|CONSTANT N « += »", "a transfer adds with '+'", "", "+"},
    {"R", "OUTPUT|TRANSFER|CONSTANT N « -= »", "a transfer subtracts with '-'", "", "-"},
    {"R", "THRESHOLD N « >=|>|<|<= »", "a THRESHOLD takes no {}: it holds once the field has reached the value", "", kRemove},
    {"R", "RULE « N » :=", "a RULE names both a type and its field", "write: RULE Type.Field := VALUE"},
    {"R", "« , » N :|=", "fields are separated by ';'", "", ";"},
    {"R", "FIRE « N » FROM", "an event's name stands in quotes", "write: FIRE \"Name\" FROM Type WHEN CONDITION"},
    {"R", "^ « type » N =", "an entity type is declared without 'type'", "", kRemove},
    {"R", "N = « RESTRICTION|RADIUS|TRANSFER|INSERT|THRESHOLD|OUTPUT »", "an action starts with its TARGET", "write 'TARGET Self;' or 'TARGET Type;' first"},
};
// clang-format on

/// How far before the error a pattern may start.
constexpr u32 kReach = 8;

std::string_view nextWord(std::string_view& text) {
  std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

class Matcher {
 public:
  explicit Matcher(const Scene& scene) : scene_(scene) {}

  std::optional<Edit> match(const Idiom& idiom, u32 start) const {
    Edit edit{.reason = Edit::Reason::Idiom, .at = start, .certain = true, .idiom = &idiom};
    u32 index = start;
    for (std::string_view pattern = idiom.pattern; !pattern.empty();) {
      std::string_view word = nextWord(pattern);
      if (word == "«") {
        edit.at = index;
      } else if (word == "»") {
        edit.removed = index - edit.at;
      } else if (isAnchor(word) ? !isAt(word, index) : !fits(word, index++)) {
        return std::nullopt;
      }
    }
    // A rewrite proves itself by parsing on. Without one, the error must lie within the pattern.
    if (edit.at > scene_.stop() || (idiom.rewrite.empty() && scene_.stop() >= index)) return std::nullopt;
    for (std::string_view words = idiom.rewrite == kRemove ? "" : idiom.rewrite; !words.empty();) {
      std::string_view word = nextWord(words);
      edit.inserted.push_back(Grammar::of(scene_.language()).scan(word, 0).kind);
    }
    return edit;
  }

 private:
  static bool isAnchor(std::string_view word) { return word == "^" || word == "$" || word == "@"; }

  bool isAt(std::string_view anchor, u32 index) const {
    TokenSet expected = scene_.expected(index);
    if (anchor == "@") return expected.has(Tok::Init) && !expected.has(Tok::Name);
    return anchor == "$" ? expected.has(Tok::Eof) : Scene::startsPhrase(expected);
  }

  bool fitsOne(std::string_view word, u32 index) const {
    Tok kind = scene_.kind(index);
    if (word == "N") return scene_.recognizer().canName(kind);
    if (word == "S") return kind == Tok::String;
    if (word == "V")
      return isAnyOf(kind, {Tok::Int, Tok::Real, Tok::String, Tok::True, Tok::False}) || fitsOne("N", index);
    if (word == "_") return kind != Tok::Eof;
    return scene_.language() == Language::Scriptarin ? equalIgnoringCase(word, scene_.text(index))
                                                     : word == scene_.text(index);
  }

  bool fits(std::string_view choices, u32 index) const {
    while (!choices.empty()) {
      std::string_view word = choices.substr(0, choices.starts_with("||") ? 2 : choices.find('|'));
      if (fitsOne(word, index)) return true;
      choices.remove_prefix(std::min(word.size() + 1, choices.size()));
    }
    return false;
  }

  const Scene& scene_;
};

/// In CARL, `print a + 1;` stops at an operator where another argument or the call's end could stand.
bool isBareOperator(const Scene& scene) {
  TokenSet expected = scene.expected(scene.stop());
  return scene.language() == Language::Carl && expected.has(Tok::Int) && scene.kind(scene.stop() - 1) != Tok::Return &&
         (expected.has(Tok::Semicolon) || expected.has(Tok::RightBracket)) && !expected.has(Tok::Equal) &&
         isAnyOf(scene.kind(scene.stop()), {Tok::Plus, Tok::Star, Tok::Slash, Tok::Percent, Tok::EqualEqual,
                                            Tok::BangEqual, Tok::AndAnd, Tok::OrOr, Tok::LessEqual, Tok::GreaterEqual});
}

/// In CARL, `if (a) print 1;` stops at a statement where the block should open.
bool lacksBraces(const Scene& scene) {
  const u32 stop = scene.stop();
  return scene.language() == Language::Carl && scene.expected(stop).has(Tok::LeftBrace) &&
         isAnyOf(scene.kind(stop - 1), {Tok::RightParen, Tok::Else}) &&
         isAnyOf(scene.kind(stop), {Tok::Name, Tok::Return});
}

constexpr Idiom kNoBraces{"C", "", "what an 'if', 'else' or 'while' governs stands in braces",
                          "write: if (CONDITION) { ... }"};
constexpr Idiom kBareOperator{"C", "", "an argument that holds an operator stands in parentheses",
                              "write, for example: print (a + 1);"};

}  // namespace

std::vector<Edit> matchIdioms(const Scene& scene) {
  std::vector<Edit> found;
  const char language = "ACSR"[static_cast<u8>(scene.language())];
  for (const Idiom& idiom : kIdioms) {
    if (idiom.languages.find(language) == std::string_view::npos) continue;
    for (u32 back = 0; back <= std::min(kReach, scene.stop()); ++back) {
      if (std::optional<Edit> edit = Matcher(scene).match(idiom, scene.stop() - back))
        found.push_back(std::move(*edit));
    }
  }
  if (lacksBraces(scene))
    found.push_back({.reason = Edit::Reason::Idiom, .at = scene.stop(), .removed = 1, .idiom = &kNoBraces});
  if (isBareOperator(scene))
    found.push_back({.reason = Edit::Reason::Idiom, .at = scene.stop(), .removed = 1, .idiom = &kBareOperator});
  return found;
}

}  // namespace fabula::syntax
