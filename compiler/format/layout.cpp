#include "compiler/format/layout.hpp"

#include <algorithm>

#include "compiler/syntax/grammar.hpp"

namespace fabula::format {
namespace {

using syntax::Cursor;
using syntax::isAnyOf;
using syntax::Node;
using syntax::Phrase;
using syntax::Tok;

bool isOneOf(Phrase rule, std::initializer_list<Phrase> rules) { return std::ranges::count(rules, rule) > 0; }

/// Whether statements or declarations follow this token of the rule.
bool opensBody(Phrase rule, Tok kind, Language language) {
  switch (rule) {
    case Phrase::Member:
    case Phrase::Dictionary: return false;
    case Phrase::Section: return kind == Tok::Colon;
    case Phrase::CaseStatement: return kind == Tok::Of;
    case Phrase::RepeatStatement: return kind == Tok::Repeat;
    case Phrase::TypeDeclaration: return kind == Tok::Record;
    default: return kind == (language == Language::Scriptarin ? Tok::Begin : Tok::LeftBrace);
  }
}

bool closesBody(Tok kind) { return isAnyOf(kind, {Tok::RightBrace, Tok::End, Tok::Until}); }

/// Whether a line that starts with this part of the rule stands right under the rule's first.
bool linesUp(Phrase rule, Phrase child, Tok kind) {
  if (isOneOf(rule, {Phrase::Body, Phrase::ClassHead}) || child == Phrase::Body) return true;
  if (rule == Phrase::IfStatement && (child == Phrase::Branch || child == Phrase::None)) return true;
  return (isOneOf(child, {Phrase::Block, Phrase::Choices}) && rule != Phrase::CaseArm) || kind == Tok::LeftBrace ||
         (rule == Phrase::State && child == Phrase::None);
}

/// Those whose later lines are indented twice, so that they aren't taken for the body that may follow.
bool mayLeadToBody(Phrase rule) {
  return isOneOf(rule, {Phrase::Expression, Phrase::Arguments, Phrase::Array, Phrase::Group, Phrase::BracketCall,
                        Phrase::Parameters, Phrase::Condition, Phrase::Script, Phrase::Trigger});
}

class Layout {
 public:
  explicit Layout(const syntax::Input& input) : input_(input), tokens_(input.tokens), gaps_(tokens_.size()) {
    for (u32 at = 0; at < tokens_.size(); ++at) {
      const std::vector<Remark> remarks = remarksBefore(input, at);
      gaps_[at].newLine = at == 0 || std::ranges::any_of(remarks, &Remark::lineEnds);
      bare_.push_back(at > 0 && remarks.size() == 1);
      if (tokens_[at].kind == Tok::Semicolon) join(at);
    }
  }

  std::vector<Gap> run() {
    syntax::Grammar::of(input_.language).newParser()->parse(tokens_, syntax::Entry::File, [&](const Node& node) {
      split(node.firstToken);
      visit(node, 0);
    });
    for (u32 at = 1; at < tokens_.size(); ++at) gaps_[at].tight |= tokens_[at].kind == Tok::Semicolon;
    gaps_.back() = {.newLine = true, .keepsBlank = false};
    return std::move(gaps_);
  }

 private:
  /// How far the walk has come in one node.
  struct Progress {
    const Node& node;
    u32 base;                    ///< The indent of its first line.
    u32 current;                 ///< And of the last that one of its own parts began.
    bool inBody = false;         ///< Between what opens and what closes its body.
    bool tall = false;           ///< That body takes several lines.
    bool listed = false;         ///< Its opening bracket ends a line.
    bool afterElse = false;      ///< Of a `case`.
    bool afterOperand = false;   ///< So a minus sign subtracts.
    bool afterTallBody = false;  ///< The part before ends in one.
  };

  u32 lineOf(u32 token) const { return input_.source.lineOf(tokens_[token].begin); }

  void join(u32 token) {
    if (token > 0 && gaps_[token].newLine && bare_[token] && !isSilenced(token - 1) && !isSilenced(token))
      gaps_[token].newLine = false;
  }
  void split(u32 token) { gaps_[token].newLine = gaps_[token].newLine || !isSilenced(token); }

  /// A comment that silences a diagnostic does so for a line, which must therefore stay as it is.
  bool isSilenced(u32 token) {
    const u32 line = lineOf(token);
    if (line != checkedLine_) {
      const auto silences = [&](u32 at) { return input_.source.line(at).find("fabula:") != std::string_view::npos; };
      silenced_ = silences(line) || silences(line - 1);
      checkedLine_ = line;
    }
    return silenced_;
  }

  void indent(Progress& at, u32 token, Phrase child) {
    Gap& gap = gaps_[token];
    if (!gap.newLine || token == at.node.firstToken) return;
    const Tok kind = child == Phrase::None ? tokens_[token].kind : Tok::Eof;
    const bool closes =
        at.inBody ? closesBody(kind) : isAnyOf(kind, {Tok::RightParen, Tok::RightBracket, Tok::RightBrace});
    const bool level = closes || (!at.inBody && linesUp(at.node.rule, child, kind));
    gap.indent = at.base + (level ? 0 : at.afterElse || (!at.listed && mayLeadToBody(at.node.rule)) ? 2 : 1);
    gap.commentIndent = gap.indent + (closes ? 1 : 0);
    gap.keepsBlank = !closes;
    at.current = gap.indent;
  }

  /// A brace ends the line of its head, and the `begin` of a tall body has a line of its own.
  void placeOpener(u32 opener, bool tall) {
    if (tokens_[opener].kind == Tok::LeftBrace) join(opener);
    if (tokens_[opener].kind == Tok::Begin && tall) split(opener);
  }

  /// Whether it ends in a tall body.
  bool visit(const Node& node, u32 base) {
    Progress at{node, base, base};
    for (Cursor cursor(node, tokens_); !cursor.done();) {
      const u32 token = cursor.position();
      if (cursor.rule() == Phrase::None) {
        place(at, token, cursor.token().kind);
      } else {
        place(at, cursor.node());
      }
    }
    return at.afterTallBody;
  }

  void place(Progress& at, const Node& child) {
    const u32 first = child.firstToken;
    const bool body = isOneOf(child.rule, {Phrase::Block, Phrase::Choices, Phrase::Body});
    if (at.inBody) {
      const bool shares =
          isOneOf(child.rule, {Phrase::Field, Phrase::FieldValue}) || tokens_[first - 1].kind == Tok::Else;
      if (at.tall && !shares) split(first);
    } else if (body && first != at.node.firstToken) {
      placeOpener(first, lineOf(first) != lineOf(child.endToken - 1));
    }
    indent(at, first, child.rule);
    const bool attached = isOneOf(child.rule, {Phrase::Arguments, Phrase::Parameters, Phrase::Index}) &&
                          isAnyOf(tokens_[first].kind, {Tok::LeftParen, Tok::LeftBracket});
    gaps_[first].tight |= attached && !isOneOf(at.node.rule, {Phrase::WhileStatement, Phrase::FireRule});
    const u32 base = gaps_[first].newLine ? gaps_[first].indent : body && !at.inBody ? at.base : at.current;
    at.afterTallBody = child.rule != Phrase::Name && visit(child, base);
    at.afterOperand = true;
  }

  void place(Progress& at, u32 token, Tok kind) {
    const Phrase rule = at.node.rule;
    const bool opens = !at.inBody && opensBody(rule, kind, input_.language), closes = at.inBody && closesBody(kind);
    if (opens) at.tall = lineOf(token) != lineOf(at.node.endToken - 1);
    if (opens && token != at.node.firstToken) placeOpener(token, at.tall);
    if (at.inBody && at.tall && (closes || kind == Tok::Else)) split(token);
    if (rule == Phrase::IfStatement && at.afterTallBody && isAnyOf(kind, {Tok::Else, Tok::Elseif}))
      tokens_[token - 1].kind == Tok::RightBrace ? join(token) : split(token);
    indent(at, token, Phrase::None);
    space(at, token, kind);

    if (opens && at.tall && tokens_[token + 1].kind != Tok::Semicolon) split(token + 1);
    if (opens) gaps_[token + 1].keepsFirst = false;
    at.afterElse |= at.inBody && kind == Tok::Else;
    at.listed |= isAnyOf(kind, {Tok::LeftParen, Tok::LeftBracket, Tok::LeftBrace}) && gaps_[token + 1].newLine;
    at.inBody = opens || (at.inBody && !closes);
    at.afterTallBody = closes && at.tall && kind != Tok::Until;
    at.afterOperand = !syntax::isFixed(kind) || isAnyOf(kind, {Tok::True, Tok::False, Tok::None});
  }

  void space(const Progress& at, u32 token, Tok kind) {
    const bool carl = input_.language == Language::Carl, point = at.node.rule == Phrase::Point;
    const bool keyed = at.node.rule == Phrase::Dictionary;
    gaps_[token].tight |= isAnyOf(kind, {Tok::Comma, Tok::RightParen, Tok::RightBracket, Tok::Dot, Tok::DotDot,
                                         Tok::PlusPlus, Tok::MinusMinus}) ||
                          (kind == Tok::Colon && !carl) || (kind == Tok::Greater && point) ||
                          (kind == Tok::RightBrace && keyed);
    gaps_[token + 1].tight |= isAnyOf(kind, {Tok::LeftParen, Tok::LeftBracket, Tok::Dot, Tok::DotDot, Tok::Bang}) ||
                              (kind == Tok::Minus && !at.afterOperand) || (kind == Tok::Less && point) ||
                              (kind == Tok::LeftBrace && keyed);
  }

  const syntax::Input& input_;
  const std::vector<syntax::Token>& tokens_;
  std::vector<Gap> gaps_;
  std::vector<bool> bare_;  ///< No comment stands before the token.
  u32 checkedLine_ = 0;
  bool silenced_ = false;
};

}  // namespace

std::vector<Remark> remarksBefore(const syntax::Input& input, u32 token) {
  const std::string_view text = input.source.text().substr(0, input.tokens[token].begin);
  std::vector<Remark> remarks(1);
  for (u32 at = token == 0 ? 0 : input.tokens[token - 1].end; at < text.size();) {
    const syntax::Token piece = syntax::Grammar::of(input.language).scan(text, at);
    if (piece.kind == Tok::Space) {
      remarks.back().lineEnds += static_cast<u32>(std::ranges::count(input.text(piece), '\n'));
    } else {
      remarks.back().text = input.text(piece);
      remarks.emplace_back();
    }
    at = piece.end;
  }
  remarks.back().text = input.text(input.tokens[token]);
  return remarks;
}

std::vector<Gap> layOut(const syntax::Input& input) { return Layout(input).run(); }

}  // namespace fabula::format
