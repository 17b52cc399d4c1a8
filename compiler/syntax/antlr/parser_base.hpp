#pragma once

#include <antlr4-runtime.h>

#include <array>
#include <memory>
#include <vector>

#include "compiler/syntax/grammar.hpp"

namespace fabula::syntax {

/// How one grammar's numbers relate to the shared kinds of token and rule.
struct Numbering {
  std::vector<Tok> kinds;                      // by ANTLR's token type
  std::array<std::size_t, kTokenKinds> types;  // the reverse; 0 for a token that the grammar lacks
  std::vector<Phrase> rules;                   // by ANTLR's rule index

  explicit Numbering(const antlr4::Parser& parser);
};

/// Shows ANTLR an array of our tokens. It asks only for their types, so it gets one stand-in for them all.
class TokenArray final : public antlr4::TokenStream {
 public:
  void open(std::span<const Token> tokens, const Numbering& numbering);
  Tok kindAt(std::size_t index) const { return tokens_[std::min(index, tokens_.size() - 1)].kind; }

  std::size_t LA(ssize_t ahead) override { return numbering_->types[static_cast<u8>(kindAt(index_ + ahead - 1))]; }
  void consume() override { ++index_; }
  std::size_t index() override { return index_; }
  void seek(std::size_t index) override { index_ = index; }
  std::size_t size() override { return tokens_.size(); }
  ssize_t mark() override { return 0; }
  void release(ssize_t) override {}
  antlr4::Token* LT(ssize_t) override { return &standIn_; }
  antlr4::Token* get(std::size_t) const override { return &standIn_; }
  antlr4::TokenSource* getTokenSource() const override { return nullptr; }
  std::string getSourceName() const override { return {}; }
  std::string getText() override { return {}; }
  std::string getText(const antlr4::misc::Interval&) override { return {}; }
  std::string getText(antlr4::RuleContext*) override { return {}; }
  std::string getText(antlr4::Token*, antlr4::Token*) override { return {}; }

 private:
  std::span<const Token> tokens_;
  const Numbering* numbering_ = nullptr;
  std::size_t index_ = 0;
  mutable antlr4::CommonToken standIn_{antlr4::Token::INVALID_TYPE};
};

/// ANTLR's SLL prediction with a bound on its lookahead, behind a cache that needs no lock.
class Predictor {
 public:
  explicit Predictor(antlr4::Parser& parser);
  ~Predictor();

  std::size_t adaptivePredict(TokenArray* input, std::size_t decision, antlr4::ParserRuleContext* context);

 private:
  class Simulator;
  /// A trie over the lookahead, whose first rows are the decisions. An entry is 0, a row, or minus an alternative.
  using Row = std::array<i32, kTokenKinds>;

  std::unique_ptr<Simulator> simulator_;
  std::vector<Row> rows_;
};

/// The superclass of the generated parsers. It records a flat parse tree, one declaration at a time.
///
/// ANTLR's own trees take a hundred times the size of the source. Generated code finds its helpers by name, so the
/// members here hide those of antlr4::Parser that allocate, lock or cast.
class ParserBase : public antlr4::Parser, public fabula::syntax::Parser {
 public:
  /// Thrown at the first token that doesn't fit.
  struct Stop {};

  explicit ParserBase(antlr4::TokenStream* input) : antlr4::Parser(input) {}

  void prepare(const Numbering& numbering);
  std::optional<u32> parseFrom(u32 first, std::span<const Token> tokens, Entry entry, const Sink& sink) override;
  /// The rule that is being entered finds the end of the file, which stops it.
  void halt() override { tokens_.seek(tokens_.size() - 1); }

  void enterRule(antlr4::ParserRuleContext* context, std::size_t state, std::size_t rule) final;
  void exitRule();
  void enterOuterAlt(antlr4::ParserRuleContext*, std::size_t) final {}
  antlr4::Token* match(std::size_t type) final;
  antlr4::Token* consume() final;

 protected:
  virtual void start(Entry entry) = 0;

  /// Nothing reads a context after its rule has ended, so each depth has one slot that is used again and again.
  class ContextStack {
   public:
    ContextStack() = default;
    ContextStack(const ContextStack&) = delete;
    ContextStack& operator=(const ContextStack&) = delete;

    template <class Context>
    Context* createInstance(antlr4::ParserRuleContext* parent, std::size_t state) {
      static_assert(sizeof(Context) == sizeof(Slot), "a grammar must not label what it matches");
      return new (push()) Context(parent, state);
    }
    void pop(antlr4::ParserRuleContext* top);
    std::size_t depth() const { return depth_; }

   private:
    struct alignas(antlr4::ParserRuleContext) Slot {
      std::byte bytes[sizeof(antlr4::ParserRuleContext)];
    };
    void* push();

    std::unique_ptr<Slot[]> slots_ = std::make_unique_for_overwrite<Slot[]>(kMaxRuleDepth);
    std::size_t depth_ = 0;
  };

  /// Recovery happens elsewhere, on the tokens, so the parser only stops.
  struct ErrorHandler {
    void sync(ParserBase*) {}
    void reportMatch(ParserBase*) {}
    void reportError(ParserBase*, const antlr4::RecognitionException&) {}
    [[noreturn]] void recover(ParserBase*, const std::exception_ptr&);
    [[noreturn]] void recoverInline(ParserBase*);
    ErrorHandler* operator->() { return this; }
  };

  /// Generated rules pass it only a call of exitRule.
  struct RuleExit {
    ParserBase* parser;
    ~RuleExit() { parser->exitRule(); }
  };
  template <class Action>
  RuleExit finally(const Action&) {
    return {this};
  }

  template <class Simulator>
  Predictor* getInterpreter() {
    return predictor_.get();
  }

  ContextStack _tracker;
  ErrorHandler _errHandler;
  TokenArray* _input = &tokens_;

 private:
  void flush();

  TokenArray tokens_;
  const Numbering* numbering_ = nullptr;
  std::unique_ptr<Predictor> predictor_;
  const Sink* sink_ = nullptr;
  std::vector<Node> nodes_;
  /// For each rule that has been entered, its node or kNone.
  std::vector<u32> open_;
  u32 openNodes_ = 0;
};

/// A generated parser, started by its rules `file` and `lone`.
template <class Generated>
class StartableParser final : public Generated {
 public:
  StartableParser() : Generated(nullptr) {}

 private:
  void start(Entry entry) override {
    if (entry == Entry::File) {
      this->file();
    } else {
      this->lone();
    }
  }
};

struct GeneratedCode {
  const antlr4::atn::ATN& lexerTables;
  std::unique_ptr<ParserBase> (*newParser)();
};

template <class GeneratedLexer, class GeneratedParser>
GeneratedCode generatedCode() {
  antlr4::ANTLRInputStream nothing;
  return {GeneratedLexer(&nothing).getATN(),
          []() -> std::unique_ptr<ParserBase> { return std::make_unique<StartableParser<GeneratedParser>>(); }};
}

GeneratedCode adventureCode();
GeneratedCode carlCode();
GeneratedCode scriptarinCode();
GeneratedCode reaCode();

}  // namespace fabula::syntax
