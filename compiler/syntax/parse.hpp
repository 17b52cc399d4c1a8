#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/source/diagnostic.hpp"
#include "compiler/source/source.hpp"
#include "compiler/syntax/ast.hpp"

namespace fabula {

struct TreeCache;

/// By the extension, in any letter case.
std::optional<Language> languageOfPath(std::string_view path);

/// Of a whole game. The compiler's memory follows their number, and a million ordinary lines have about half as many.
inline constexpr std::size_t kMaxTokens = 16'000'000;

/// Parses in parallel, each file in the language of its path. Always gives a tree for each, in which whatever was
/// reported is marked. Trees and diagnostics come in the order of `files`. A cache changes only the time.
std::vector<ast::File> parseFiles(const SourceSet& sources, std::span<const SourceId> files, Diagnostics& diagnostics,
                                  TreeCache* cache = nullptr);

/// An expression that stands alone, with the arrays that it lies in.
struct ParsedExpression {
  ast::File file;
  ast::ExprId root;
};

/// Parses all of `span` as one expression. Gives nothing after reporting an error.
std::optional<ParsedExpression> parseExpression(const SourceSet& sources, Span span, Language language,
                                                Diagnostics& diagnostics);

/// Parses `Receiver.Message(arguments)` in the adventure language; the parentheses are optional. The root is a Call of
/// a Member. Here, as in any adventure expression that stands alone, a name may be a spawned entity's, such as `Ant#2`.
std::optional<ParsedExpression> parseSend(const SourceSet& sources, Span span, Diagnostics& diagnostics);

/// One token a line, with its place and kind.
std::string dumpTokens(const SourceFile& source, Language language, Diagnostics& diagnostics);
std::string dumpAst(const ast::File& file, const SourceSet& sources);

}  // namespace fabula
