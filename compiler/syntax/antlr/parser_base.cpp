#include "compiler/syntax/antlr/parser_base.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

namespace fabula::syntax {
namespace {

namespace atn = antlr4::atn;
namespace dfa = antlr4::dfa;

constexpr std::string_view kRuleNames[] = {
#define FABULA_RULE(id, name) name,
#include "compiler/syntax/rules.def"
};

Tok kindOf(const dfa::Vocabulary& vocabulary, std::size_t type) {
  std::string literal(vocabulary.getLiteralName(type));
  std::string name =
      literal.empty() ? std::string(vocabulary.getSymbolicName(type)) : literal.substr(1, literal.size() - 2);
  const auto* found = std::find(std::begin(kSpellings), std::end(kSpellings), name);
  if (found == std::end(kSpellings)) throw std::logic_error("tokens.def lacks " + name);
  return static_cast<Tok>(found - std::begin(kSpellings));
}

/// The runtime has caches that all its simulators share, and older versions don't guard them all.
std::mutex& runtimeLock() {
  static std::mutex lock;
  return lock;
}

}  // namespace

Numbering::Numbering(const antlr4::Parser& parser) : kinds{Tok::Eof}, types{} {
  types[static_cast<u8>(Tok::Eof)] = antlr4::Token::EOF;
  for (std::size_t type = 1; type <= parser.getATN().maxTokenType; ++type) {
    kinds.push_back(kindOf(parser.getVocabulary(), type));
    types[static_cast<u8>(kinds.back())] = type;
  }
  for (const std::string& name : parser.getRuleNames()) {
    rules.push_back(
        static_cast<Phrase>(std::find(std::begin(kRuleNames), std::end(kRuleNames), name) - std::begin(kRuleNames)));
  }
}

void TokenArray::open(std::span<const Token> tokens, const Numbering& numbering) {
  tokens_ = tokens;
  numbering_ = &numbering;
  index_ = 0;
}

/// After kMaxLookahead tokens it takes the first alternative that still fits. Otherwise each `else` in Scriptarin would
/// be followed to the end of its statement, to tell an `if`'s from a `case`'s.
class Predictor::Simulator final : public atn::ParserATNSimulator {
 public:
  Simulator(antlr4::Parser& parser, atn::ParserATNSimulator& shared)
      : ParserATNSimulator(&parser, parser.getATN(), shared.decisionToDFA, shared.getSharedContextCache()) {
    setPredictionMode(atn::PredictionMode::SLL);
    verdict_.isAcceptState = true;
  }

  /// The alternative, and the number of tokens that decided it.
  std::pair<std::size_t, std::size_t> predict(TokenArray* input, std::size_t decision,
                                              antlr4::ParserRuleContext* context) {
    std::lock_guard lock(runtimeLock());
    steps_ = 0;
    std::size_t alternative = adaptivePredict(input, decision, context);
    return {alternative, std::clamp<std::size_t>(steps_, 1, kMaxLookahead)};
  }

 private:
  dfa::DFAState* getExistingTargetState(dfa::DFAState* from, std::size_t type) override {
    if (++steps_ <= kMaxLookahead) return ParserATNSimulator::getExistingTargetState(from, type);
    verdict_.prediction = from->configs->getAlts().nextSetBit(0);
    return &verdict_;
  }

  std::size_t steps_ = 0;
  dfa::DFAState verdict_;
};

Predictor::Predictor(antlr4::Parser& parser)
    : simulator_(std::make_unique<Simulator>(parser, *parser.getInterpreter<atn::ParserATNSimulator>())),
      rows_(parser.getATN().getNumberOfDecisions()) {}

Predictor::~Predictor() = default;

std::size_t Predictor::adaptivePredict(TokenArray* input, std::size_t decision, antlr4::ParserRuleContext* context) {
  const std::size_t first = input->index();
  auto entry = [&](std::size_t row, std::size_t ahead) -> i32& {
    return rows_[row][static_cast<u8>(input->kindAt(first + ahead))];
  };
  std::size_t row = decision;
  std::size_t ahead = 0;
  while (entry(row, ahead) > 0) row = static_cast<std::size_t>(entry(row, ahead++));
  if (entry(row, ahead) < 0) return static_cast<std::size_t>(-entry(row, ahead));

  auto [alternative, length] = simulator_->predict(input, decision, context);
  for (; ahead + 1 < length; ++ahead) {
    entry(row, ahead) = static_cast<i32>(rows_.size());
    row = rows_.size();
    rows_.emplace_back();
  }
  entry(row, ahead) = -static_cast<i32>(alternative);
  return alternative;
}

void* ParserBase::ContextStack::push() {
  if (depth_ == kMaxRuleDepth) throw Stop();
  return &slots_[depth_++];
}

void ParserBase::ContextStack::pop(antlr4::ParserRuleContext* top) {
  top->~ParserRuleContext();
  --depth_;
}

void ParserBase::ErrorHandler::recover(ParserBase*, const std::exception_ptr&) { throw Stop(); }

void ParserBase::ErrorHandler::recoverInline(ParserBase*) { throw Stop(); }

void ParserBase::prepare(const Numbering& numbering) {
  numbering_ = &numbering;
  antlr4::Parser::_input = &tokens_;
  removeErrorListeners();
  predictor_ = std::make_unique<Predictor>(*this);
}

std::optional<u32> ParserBase::parseFrom(u32 first, std::span<const Token> tokens, Entry entry, const Sink& sink) {
  tokens_.open(tokens, *numbering_);
  tokens_.seek(first);
  sink_ = &sink;
  nodes_.clear();
  try {
    start(entry);
  } catch (const Stop&) {
    return static_cast<u32>(std::min(tokens_.index(), tokens.size() - 1));
  }
  flush();
  nodes_.shrink_to_fit();
  return std::nullopt;
}

void ParserBase::flush() {
  if (!nodes_.empty()) (*sink_)(nodes_.front());
  nodes_.clear();
}

void ParserBase::enterRule(antlr4::ParserRuleContext* context, std::size_t state, std::size_t rule) {
  setState(state);
  _ctx = context;
  Phrase shared = numbering_->rules[rule];
  if (shared == Phrase::None) {
    open_.push_back(kNone);
    return;
  }
  // A finished declaration waits until here, since exitRule runs in a destructor, where nothing may throw.
  if (openNodes_++ == 0) flush();
  open_.push_back(static_cast<u32>(nodes_.size()));
  nodes_.push_back({shared, static_cast<u32>(tokens_.index())});
}

void ParserBase::exitRule() {
  if (u32 index = open_.back(); index != kNone) {
    nodes_[index].endToken = static_cast<u32>(tokens_.index());
    nodes_[index].descendants = static_cast<u32>(nodes_.size()) - index - 1;
    --openNodes_;
  }
  open_.pop_back();
  setState(_ctx->invokingState);
  _tracker.pop(std::exchange(_ctx, static_cast<antlr4::ParserRuleContext*>(_ctx->parent)));
}

antlr4::Token* ParserBase::match(std::size_t type) {
  if (tokens_.LA(1) != type) throw Stop();
  return consume();
}

antlr4::Token* ParserBase::consume() {
  tokens_.consume();
  return nullptr;
}

}  // namespace fabula::syntax
