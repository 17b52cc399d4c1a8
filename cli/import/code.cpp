#include "cli/import/code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cli/console/quantities.hpp"
#include "cli/import/effects.hpp"
#include "cli/import/js_tokens.hpp"
#include "compiler/source/names.hpp"

namespace fabula::cli::gauss {
namespace {

struct Operator {
  std::string_view js, ours;
  int tightness;
};

constexpr int kNot = 3, kComparison = 4, kSum = 5;
constexpr auto kOperators = std::to_array<Operator>({{"||", "or", 1},
                                                     {"&&", "and", 2},
                                                     {"==", "=", kComparison},
                                                     {"===", "=", kComparison},
                                                     {"!=", "<>", kComparison},
                                                     {"!==", "<>", kComparison},
                                                     {"<", "<", kComparison},
                                                     {"<=", "<=", kComparison},
                                                     {">", ">", kComparison},
                                                     {">=", ">=", kComparison},
                                                     {"+", "+", kSum},
                                                     {"-", "-", kSum},
                                                     {"*", "*", 6},
                                                     {"/", "/", 6}});

/// What stands for the two functions that become a `Cutscene`.
constexpr std::string_view kInputOff = "disableInput", kInputOn = "enableInput";

std::string grouped(const Term& term, int tightness) {
  return term.tightness < tightness ? '(' + term.text + ')' : term.text;
}

Term truthOf(const Term& term) {
  if (term.type == Type::Bool) return term;
  return {grouped(term, kSum) + (term.type == Type::Number ? " <> 0" : " <> \"\""), Type::Bool, kComparison};
}

Term combined(Term left, const Operator& operation, Term right) {
  Type type = Type::Bool;
  if (operation.tightness < kNot) {
    left = truthOf(left);
    right = truthOf(right);
  } else if (operation.ours == "+" && (left.type == Type::Text || right.type == Type::Text)) {
    type = Type::Text;
  } else if (left.type != right.type ||
             (left.type != Type::Number && operation.ours != "=" && operation.ours != "<>")) {
    throw Untranslatable{fmt::format("'{}' is given values that JavaScript would convert", operation.js)};
  } else if (operation.tightness > kComparison) {
    type = Type::Number;
  }
  const int leftTightness = operation.tightness + (operation.tightness == kComparison ? 1 : 0);
  return {
      fmt::format("{} {} {}", grouped(left, leftTightness), operation.ours, grouped(right, operation.tightness + 1)),
      type, operation.tightness};
}

std::string commented(std::string_view lead, std::string_view text) {
  std::string lines = "//" + std::string(lead);
  for (const char letter : text) {
    if (letter == '\n') {
      lines += "\n// ";
    } else if (static_cast<u8>(letter) >= ' ' || letter == '\t') {
      lines += letter;
    }
  }
  return lines + '\n';
}

/// Gathers the statements of a block, and puts those between the two switches of the input in a `Cutscene`.
class Sequence {
 public:
  /// False for a switch that has no partner here.
  bool add(const std::string& lines) {
    if (lines != kInputOff && lines != kInputOn) {
      (locked_ ? *locked_ : lines_) += lines;
    } else if (lines == kInputOff) {
      if (!locked_) locked_.emplace();
    } else if (locked_) {
      lines_ += "Cutscene " + block(*std::exchange(locked_, std::nullopt)) + '\n';
    } else {
      return false;
    }
    return true;
  }
  bool isLocked() const { return locked_.has_value(); }
  std::string finish() {
    add(std::string(kInputOn));
    return std::move(lines_);
  }

 private:
  std::string lines_;
  std::optional<std::string> locked_;
};

class Translator {
 public:
  Translator(const Node& node, Glossary& glossary) : node_(node), glossary_(glossary), code_(node.text()) {
    for (JsToken& token : scanJs(code_))
      (token.kind == Kind::Comment ? comments_ : tokens_).push_back(std::move(token));
  }

  std::string all() {
    std::string lines = statements();
    while (!atEnd()) {
      lines += skip(at_, "this bracket closes nothing");
      lines += statements();
    }
    return lines;
  }

 private:
  using Kind = JsToken::Kind;

  /// Bounds the recursion.
  class Level {
   public:
    explicit Level(u32& depth) : depth_(depth) {
      constexpr u32 kDeepest = 60;
      if (depth >= kDeepest) throw Untranslatable{"this is nested too deeply"};
      ++depth;
    }
    Level(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    u32& depth_;
  };

  const JsToken& next() const { return tokens_[at_]; }
  bool atEnd() const { return next().kind == Kind::End; }
  bool sees(std::string_view text) const { return next().written == text; }
  bool takes(std::string_view text) { return sees(text) && ++at_ != 0; }
  [[noreturn]] void giveUp() const {
    throw Untranslatable{atEnd() ? "the code ends too soon"
                                 : fmt::format("{} has no translation here", quoted(next().written))};
  }
  void expect(std::string_view text) {
    if (!takes(text)) giveUp();
  }
  std::string word() {
    if (takes("window")) expect(".");
    if (next().kind != Kind::Word) giveUp();
    return std::string(tokens_[at_++].written);
  }

  std::string commentsUpToHere() {
    std::string lines;
    for (; comment_ < comments_.size() && comments_[comment_].written.data() < next().written.data(); ++comment_)
      lines += commented("", comments_[comment_].value);
    return lines;
  }

  /// Moves past the statement that began at `first`, and keeps it as a comment.
  std::string skip(std::size_t first, std::string_view why) {
    node_.lose(why, tokens_[first].line);
    int open = 0;
    for (at_ = first; !atEnd();) {
      const JsToken& last = tokens_[at_++];
      const auto isOneOf = [](const JsToken& token, std::string_view signs) {
        return token.written.size() == 1 && signs.find(token.written) != std::string_view::npos;
      };
      open += isOneOf(last, "([{") ? 1 : isOneOf(last, ")]}") ? -1 : 0;
      if (open > 0 || sees("else") || sees("catch") || sees("{")) continue;
      const std::string_view lead = tokens_[first].written;
      const bool bodyFollows =
          (lead == "if" || lead == "for" || lead == "while") && (last.written == ")" || last.written == "else");
      const bool lineEnds =
          next().line > last.line && next().kind == Kind::Word && (last.kind != Kind::Sign || isOneOf(last, ")]}"));
      if (open < 0 || last.written == ";" || sees("}") || (lineEnds && !bodyFollows)) break;
    }
    const std::string_view last = tokens_[at_ - 1].written;
    while (comment_ < comments_.size() && comments_[comment_].written.data() < last.data()) ++comment_;
    return commented(" Not imported: ", {tokens_[first].written.data(), last.data() + last.size()});
  }

  void add(Sequence& sequence, const std::string& lines, u32 line) const {
    if (!sequence.add(lines)) node_.lose("'enableInput' has no 'disableInput' before it in its block", line);
  }

  /// Up to a closing brace, or the end.
  std::string statements() {
    Sequence sequence;
    while (!atEnd() && !sees("}")) {
      sequence.add(commentsUpToHere());
      const std::size_t first = at_;
      try {
        add(sequence, statement(), tokens_[first].line);
      } catch (const Untranslatable& problem) {
        sequence.add(skip(first, problem.why));
      }
    }
    sequence.add(commentsUpToHere());
    if (sequence.isLocked() && depth_ > 0)
      node_.lose("input is taken again at the end of the block that disables it", next().line);
    return sequence.finish();
  }

  std::string braced() {
    expect("{");
    std::string lines = statements();
    expect("}");
    return lines;
  }

  std::string branch() {
    Sequence sequence;
    const u32 line = next().line;
    add(sequence, statement(), line);
    if (sequence.isLocked()) throw Untranslatable{"input is disabled under a condition"};
    return sequence.finish();
  }

  std::string conditional() {
    std::string lines;
    do {
      expect("(");
      lines += "if (" + truthOf(expression()).text + ") ";
      expect(")");
      lines += block(branch());
      if (!takes("else")) return lines + '\n';
      lines += " else ";
    } while (takes("if"));
    return lines + block(branch()) + '\n';
  }

  std::string statement() {
    const Level level(depth_);
    if (takes(";")) return "";
    if (sees("{")) return braced();
    if (takes("if")) return conditional();
    std::string lines = simpleStatement();
    if (!takes(";") && !atEnd() && !sees("}") && (next().line == tokens_[at_ - 1].line || next().kind != Kind::Word))
      giveUp();
    return lines;
  }

  std::string simpleStatement() {
    for (const std::string_view keyword : {"var", "let", "const", "for", "while", "do", "switch", "function", "try"}) {
      if (sees(keyword)) giveUp();
    }
    if (takes("return")) return "return\n";
    if (takes("Sequence")) return steps();
    const std::string name = word();
    if (takes("(")) return call(name);
    const std::string_view operation = next().written;
    if (takes("++") || takes("--"))
      return translateAssignment(name, operation == "++" ? "+=" : "-=", {"1", Type::Number}, glossary_);
    if (takes("=") || takes("+=") || takes("-=")) return translateAssignment(name, operation, expression(), glossary_);
    throw Untranslatable{fmt::format("{} has no translation here", quoted(name))};
  }

  std::string function() {
    for (const std::string_view sign : {"function", "(", ")"}) expect(sign);
    return braced();
  }

  std::string effect(const std::string& name, std::span<const Term> arguments) {
    return name == kInputOff || name == kInputOn ? name : translateCall(name, arguments, glossary_);
  }

  /// An effect that waits takes a list that isn't used, and then what is to follow it.
  std::string call(const std::string& name) {
    std::vector<Term> arguments;
    std::string after;
    for (bool first = true; !takes(")"); first = false) {
      if (!first) expect(",");
      if (takes("[")) {
        expect("]");
      } else if (sees("function") && name != kInputOff && name != kInputOn) {
        after += function();
      } else if (!takes("null")) {
        arguments.push_back(expression());
      }
    }
    return effect(name, arguments) + after;
  }

  /// `Sequence([{f: "sayLine", params: [...]}, {f: function() {...}}])`.
  std::string steps() {
    Sequence sequence;
    expect("(");
    expect("[");
    while (!takes("]")) {
      const u32 line = next().line;
      for (const std::string_view sign : {"{", "f", ":"}) expect(sign);
      add(sequence, sees("function") ? function() : step(), line);
      expect("}");
      if (!sees("]")) expect(",");
    }
    expect(")");
    return sequence.finish();
  }

  std::string step() {
    const std::string name = next().kind == Kind::String ? tokens_[at_++].value : word();
    std::vector<Term> arguments;
    if (takes(",")) {
      for (const std::string_view sign : {"params", ":", "["}) expect(sign);
      while (!takes("]")) {
        arguments.push_back(expression());
        if (!sees("]")) expect(",");
      }
    }
    return effect(name, arguments);
  }

  Term expression(int loosest = 0) {
    constexpr int kLongestChain = 1000;
    Term left = operand();
    for (int length = 0; length < kLongestChain; ++length) {
      const auto* operation = std::ranges::find(kOperators, next().written, &Operator::js);
      if (operation == kOperators.end() || operation->tightness < loosest) return left;
      ++at_;
      left = combined(std::move(left), *operation, expression(operation->tightness + 1));
    }
    throw Untranslatable{"this expression is too long"};
  }

  Term operand() {
    const Level level(depth_);
    const JsToken& token = next();
    if (takes("!")) return {"not " + grouped(truthOf(operand()), Term::kOperand), Type::Bool, kNot};
    if (takes("-")) {
      const Term number = operand();
      if (number.type != Type::Number) throw Untranslatable{"'-' is given what is no number"};
      return {'-' + grouped(number, Term::kOperand), Type::Number, Term::kOperand - 1};
    }
    if (takes("(")) {
      Term inner = expression();
      expect(")");
      return inner;
    }
    if (takes("true") || takes("false")) return {std::string(token.written), Type::Bool};
    if (token.kind == Kind::String)
      return {stringLiteral(tokens_[at_++].value), Type::Text, Term::kOperand, token.value};
    if (token.kind == Kind::Number) {
      const std::optional<double> number = parseReal(token.written);
      if (!number || parseReal(numberLiteral(*number)) != number || *number > 1e15) giveUp();
      ++at_;
      return {numberLiteral(*number), Type::Number};
    }
    const std::string id = word();
    if (sees("(") || sees(".")) throw Untranslatable{fmt::format("{} has no translation here", quoted(id))};
    const std::string& name = nameOf(glossary_, Glossary::Sort::Variable, id);
    return {name, glossary_.types.at(name)};
  }

  const Node& node_;
  Glossary& glossary_;
  const std::string code_;
  std::vector<JsToken> tokens_, comments_;
  std::size_t at_ = 0, comment_ = 0;
  u32 depth_ = 0;
};

}  // namespace

std::string translateCode(const Node& code, Glossary& glossary) { return Translator(code, glossary).all(); }

}  // namespace fabula::cli::gauss
