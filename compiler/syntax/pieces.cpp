#include "compiler/syntax/pieces.hpp"

#include <algorithm>

#include "compiler/syntax/builder.hpp"
#include "compiler/syntax/join.hpp"

namespace fabula::syntax {

struct Pieces::Piece {
  ast::File tree;
  u32 origin = 0;  ///< Where its text began when the tree and the tokens were made.
  u32 tokenCount = 0;
  /// All that the tree depends on, which includes what the parser saw beyond it. No tokens if it has a mistake, since
  /// messages and made-up names can't be moved.
  std::vector<Token> tokens;
  std::string text;
};

/// One pass over a file's tokens.
class Pieces::Reading {
 public:
  Reading(Pieces& pieces, const Input& input, bool damaged, Diagnostics& diagnostics)
      : pieces_(pieces), input_(input), damaged_(damaged), diagnostics_(diagnostics) {}

  std::optional<u32> run(Parser& parser) {
    const auto eof = static_cast<u32>(input_.tokens.size() - 1);
    do {
      if (std::shared_ptr<const Piece> kept = keptAt(next_)) {
        place(std::move(kept));
      } else if (const std::optional<u32> stop = parseUpToKept(parser)) {
        return stop;
      }
    } while (next_ < eof);
    return std::nullopt;
  }

 private:
  static bool isFaulty(const Token& token) { return token.invented || token.damaged || token.mended || token.garbled; }

  /// The first piece has all that is before its first token.
  u32 beginOf(u32 token) const { return token == 0 ? 0 : input_.tokens[token].begin; }

  bool fits(const Piece& piece, u32 first) const {
    const u32 begin = beginOf(first), shift = begin - piece.origin;
    const auto same = [shift](const Token& old, const Token& now) {
      return old.kind == now.kind && old.begin + shift == now.begin && old.end + shift == now.end && !isFaulty(now);
    };
    return !piece.tokens.empty() && (first == 0) == (piece.origin == 0) &&
           piece.tokens.size() <= input_.tokens.size() - first &&
           input_.source.text().substr(begin).starts_with(piece.text) &&
           std::equal(piece.tokens.begin(), piece.tokens.end(), &input_.tokens[first], same);
  }

  /// What is before an edit stays where it was, and what is after it keeps its distance from the end.
  std::shared_ptr<const Piece> keptAt(u32 first) const {
    const u32 begin = beginOf(first), growth = static_cast<u32>(input_.source.text().size()) - pieces_.keptSize_;
    for (const u32 was : {begin, begin - growth}) {
      const auto found = std::ranges::lower_bound(pieces_.kept_, was, {}, &Placed::begin);
      if (found != pieces_.kept_.end() && found->begin == was && fits(*found->piece, first)) return found->piece;
    }
    return nullptr;
  }

  void place(std::shared_ptr<const Piece> piece) {
    const u32 first = std::exchange(next_, next_ + piece->tokenCount);
    pieces_.parsed_.push_back({std::move(piece), beginOf(first)});
  }

  std::optional<u32> parseUpToKept(Parser& parser) {
    open();
    const std::optional<u32> stop = parser.parseFrom(next_, input_.tokens, Entry::File, [&](const Node& node) {
      if (node.firstToken > next_ && builder_->canHandOver(node)) {
        const bool known = keptAt(node.firstToken) != nullptr;
        if (known || node.firstToken - next_ >= pieces_.tokensInPiece_) close(node.firstToken, true);
        if (known) return parser.halt();
        if (!builder_) open();
      }
      pieces_.tokensParsed_ += node.endToken - node.firstToken;
      builder_->build(node);
    });
    if (!builder_) return std::nullopt;
    close(static_cast<u32>(input_.tokens.size() - 1), !stop);
    return stop;
  }

  void open() {
    piece_ = std::make_shared<Piece>();
    piece_->tree = {.source = input_.source.id(), .language = input_.language, .damaged = damaged_};
    builder_ = newBuilder(input_, piece_->tree, found_);
  }

  void close(u32 end, bool whole) {
    builder_->finish();
    builder_ = nullptr;
    piece_->origin = beginOf(next_);
    piece_->tokenCount = end - next_;
    const std::span<const Token> rest = std::span(input_.tokens).subspan(next_);
    const std::span<const Token> seen = rest.first(std::min<std::size_t>(end - next_ + kMaxLookahead, rest.size()));
    if (whole && found_.all().empty() && std::ranges::none_of(seen, isFaulty)) {
      piece_->tokens.assign(seen.begin(), seen.end());
      piece_->text = input_.source.text().substr(piece_->origin, seen.back().end - piece_->origin);
    }
    diagnostics_.merge(std::exchange(found_, {}));
    place(std::move(piece_));
  }

  Pieces& pieces_;
  const Input& input_;
  bool damaged_;
  Diagnostics& diagnostics_;
  u32 next_ = 0;  ///< The first token of the piece that is being made or looked for.
  std::shared_ptr<Piece> piece_;
  Diagnostics found_;
  std::unique_ptr<Builder> builder_;
};

std::optional<u32> Pieces::parse(const Input& input, Parser& parser, bool damaged, Diagnostics& diagnostics) {
  parsed_.clear();
  return Reading(*this, input, damaged, diagnostics).run(parser);
}

void Pieces::finish(const Input& input, ast::File& tree) {
  kept_ = std::exchange(parsed_, {});
  keptSize_ = static_cast<u32>(input.source.text().size());
  std::vector<MovedTree> parts;
  for (const auto& [piece, begin] : kept_) parts.push_back({&piece->tree, begin - piece->origin});

  ast::File dropped;
  Diagnostics none;
  newBuilder(input, dropped, none)->noteDropped();
  parts.push_back({&dropped, 0});
  join(tree, parts);
}

}  // namespace fabula::syntax
