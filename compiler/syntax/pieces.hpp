#pragma once

#include <memory>

#include "compiler/syntax/ast.hpp"
#include "compiler/syntax/grammar.hpp"
#include "compiler/syntax/lexer.hpp"

namespace fabula::syntax {

/// A file's tree in runs of whole declarations. After an edit, only the runs whose text or tokens differ are parsed.
///
/// Lexing and recovery still see the whole file, so the tree and its errors are those of a parse from nothing.
class Pieces {
 public:
  /// A piece ends at the first declaration past `tokensInPiece`.
  explicit Pieces(u32 tokensInPiece) : tokensInPiece_(tokensInPiece) {}

  /// Reads the input's tokens. Gives the index of the one at which the parser stopped, if it did.
  std::optional<u32> parse(const Input& input, Parser& parser, bool damaged, Diagnostics& diagnostics);
  /// Puts what was last parsed into an empty tree, and keeps it for the next edit.
  void finish(const Input& input, ast::File& tree);

  /// How many tokens the parser has had to read, ever.
  std::size_t tokensParsed() const { return tokensParsed_; }

 private:
  struct Piece;
  struct Placed {
    std::shared_ptr<const Piece> piece;
    u32 begin = 0;  ///< Where its text is in the file.
  };
  class Reading;

  u32 tokensInPiece_;
  std::vector<Placed> kept_, parsed_;
  u32 keptSize_ = 0;  ///< Of the text that `kept_` are places in.
  std::size_t tokensParsed_ = 0;
};

}  // namespace fabula::syntax
