#include "compiler/syntax/grammar.hpp"

#include <atomic>
#include <mutex>

#include "compiler/source/utf8.hpp"
#include "compiler/syntax/antlr/parser_base.hpp"
#include "compiler/syntax/pattern_reader.hpp"

namespace fabula::syntax {
namespace {

namespace atn = antlr4::atn;
namespace dfa = antlr4::dfa;

/// The DFA that ANTLR's lexer builds as it goes, copied into a flat table that threads read without a lock.
class LexerTable final : private atn::LexerATNSimulator {
 public:
  static constexpr u16 kUnknown = 0;
  static constexpr u16 kDead = 1;
  static constexpr u16 kStart = 2;

  struct Caches {
    std::vector<dfa::DFA> modes;
    atn::PredictionContextCache contexts;
  };

  LexerTable(const atn::ATN& tables, Caches& caches, const Numbering& numbering)
      : LexerATNSimulator(tables, caches.modes, caches.contexts),
        numbering_(numbering),
        rows_(tables.states.size() + kStart) {
    caches.modes.emplace_back(tables.getDecisionState(0), 0);
    states_.resize(kStart);
    number(addDFAState(computeStartState(&nothing_, tables.modeToStartState[0]).release()));
  }

  u16 step(u16 state, u8 letter) {
    u16 next = rows_[state]->next[letter].load(std::memory_order_acquire);
    return next != kUnknown ? next : learn(state, letter);
  }
  /// Eof where no token ends.
  Tok accepted(u16 state) const { return rows_[state]->accepted; }

 private:
  struct Row {
    std::array<std::atomic<u16>, 128> next{};
    Tok accepted = Tok::Eof;
  };

  u16 learn(u16 state, u8 letter) {
    std::lock_guard lock(lock_);
    dfa::DFAState* target = computeTargetState(&nothing_, states_[state], letter);
    u16 next = target == ERROR.get() ? kDead : number(target);
    rows_[state]->next[letter].store(next, std::memory_order_release);
    return next;
  }

  u16 number(dfa::DFAState* state) {
    auto index = static_cast<u16>(std::find(states_.begin(), states_.end(), state) - states_.begin());
    if (index < states_.size()) return index;
    states_.push_back(state);
    rows_.at(index) = std::make_unique<Row>();
    if (state->isAcceptState) rows_[index]->accepted = numbering_.kinds[state->prediction];
    return index;
  }

  const Numbering& numbering_;
  antlr4::ANTLRInputStream nothing_;
  std::mutex lock_;
  std::vector<dfa::DFAState*> states_;
  /// Never resized, since it is read without the lock. These lexers have fewer DFA states than ATN states.
  std::vector<std::unique_ptr<Row>> rows_;
};

/// The ASCII character that stands for one beyond ASCII.
u8 standIn(char32_t codePoint, bool first) {
  if (utf8::isLetter(codePoint) || (!first && utf8::continuesName(codePoint))) return '_';
  return utf8::isSpace(codePoint) ? ' ' : 0x7F;
}

class AntlrGrammar final : public Grammar {
 public:
  AntlrGrammar(GeneratedCode code, bool ignoresCase)
      : code_(code),
        specimen_(code.newParser()),
        numbering_(*specimen_),
        table_(code.lexerTables, caches_, numbering_),
        ignoresCase_(ignoresCase) {}

  Token scan(std::string_view text, u32 offset) const override {
    Token token{offset, offset + 1, Tok::Stray};
    u16 state = LexerTable::kStart;
    for (u32 at = offset; at < text.size();) {
      auto letter = static_cast<u8>(text[at]);
      u32 length = 1;
      if (letter >= 0x80) {
        utf8::Decoded decoded = utf8::decode(text, at);
        letter = standIn(decoded.codePoint, at == offset);
        length = std::max(decoded.length, 1U);
      } else if (ignoresCase_ && letter >= 'A' && letter <= 'Z') {
        letter += 'a' - 'A';
      }
      state = table_.step(state, letter);
      if (state == LexerTable::kDead) break;
      at += length;
      if (Tok kind = table_.accepted(state); kind != Tok::Eof) token = {offset, at, kind};
    }
    if (token.kind == Tok::String && text[offset] == '$') {
      if (const WrittenPattern whole = readTemplate(text.substr(offset)); !whole.fault) token.end = offset + whole.end;
    }
    return token;
  }

  std::unique_ptr<Parser> newParser() const override {
    std::unique_ptr<ParserBase> parser = code_.newParser();
    parser->prepare(numbering_);
    return parser;
  }

  Network network() const override {
    const atn::ATN& tables = specimen_->getATN();
    Network network;
    for (const atn::ATNState* state : tables.states) network.states.push_back(state ? copy(*state) : Network::State());
    const std::vector<std::string>& rules = specimen_->getRuleNames();
    auto startOf = [&](std::string_view rule) {
      return static_cast<u32>(
          tables.ruleToStartState[std::find(rules.begin(), rules.end(), rule) - rules.begin()]->stateNumber);
    };
    network.starts[static_cast<u8>(Entry::File)] = startOf("file");
    network.starts[static_cast<u8>(Entry::Expression)] = startOf("lone");
    network.names = kindsOf(tables.nextTokens(tables.states[startOf("name")], nullptr));
    return network;
  }

 private:
  TokenSet kindsOf(const antlr4::misc::IntervalSet& types) const {
    TokenSet kinds;
    for (ssize_t type : types.toList())
      kinds.add(type < 0 ? Tok::Eof : numbering_.kinds[static_cast<std::size_t>(type)]);
    return kinds;
  }

  Network::State copy(const atn::ATNState& state) const {
    Network::State result;
    if (dynamic_cast<const atn::RuleStopState*>(&state) != nullptr) return result;
    for (const auto& edge : state.transitions) {
      auto target = static_cast<u32>(edge->target->stateNumber);
      if (const auto* call = dynamic_cast<const atn::RuleTransition*>(&*edge)) {
        result.callee = target;
        result.next = static_cast<u32>(call->followState->stateNumber);
      } else if (edge->isEpsilon()) {
        result.branches.push_back(target);
      } else {
        result.tokens = kindsOf(edge->label());
        result.next = target;
      }
    }
    return result;
  }

  GeneratedCode code_;
  std::unique_ptr<ParserBase> specimen_;
  Numbering numbering_;
  LexerTable::Caches caches_;
  mutable LexerTable table_;
  bool ignoresCase_;
};

template <GeneratedCode (*code)()>
const Grammar& instance(bool ignoresCase = false) {
  static const AntlrGrammar grammar(code(), ignoresCase);
  return grammar;
}

}  // namespace

const Grammar& Grammar::of(Language language) {
  // Older runtimes fill shared tables without a lock as they unpack a grammar.
  static std::mutex unpacking;
  std::lock_guard lock(unpacking);
  switch (language) {
    case Language::Adventure: return instance<adventureCode>();
    case Language::Carl: return instance<carlCode>();
    case Language::Scriptarin: return instance<scriptarinCode>(true);
    case Language::Rea: break;
  }
  return instance<reaCode>();
}

}  // namespace fabula::syntax
