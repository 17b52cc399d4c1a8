#include "compiler/syntax/parse.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/source/names.hpp"
#include "compiler/source/parallel.hpp"
#include "compiler/syntax/builder.hpp"
#include "compiler/syntax/grammar.hpp"
#include "compiler/syntax/recovery/recovery.hpp"
#include "compiler/syntax/tree_cache.hpp"
#include "compiler/syntax/unparsed_names.hpp"

namespace fabula {
namespace {

using syntax::Builder;
using syntax::Entry;
using syntax::Input;
using syntax::Node;

Language languageOf(const SourceFile& source) { return languageOfPath(source.path()).value_or(Language::Adventure); }

/// One thread's way from text to tree.
class Reader {
 public:
  ast::File readFile(const SourceFile& source, Diagnostics& diagnostics, syntax::Pieces* pieces = nullptr) {
    const Span all = source.span(0, static_cast<u32>(source.text().size()));
    return read(source, all, languageOf(source), Entry::File, diagnostics, pieces).file;
  }

  ast::File reread(const SourceFile& source, Diagnostics& diagnostics, TreeCache::File& kept) {
    const bool edited = !kept.text.empty() && kept.text != source.text();
    if (edited || kept.text.empty() || !kept.tree || kept.tree->source != source.id()) {
      kept.tree.reset();
      kept.text = source.text();
      kept.diagnostics = {};
      if (edited) return readFile(source, diagnostics, &kept.pieces);
      kept.tree = readFile(source, kept.diagnostics, &kept.pieces);
    }
    diagnostics.merge(Diagnostics(kept.diagnostics));
    return *kept.tree;
  }

  ParsedExpression read(const SourceFile& source, Span span, Language language, Entry entry, Diagnostics& diagnostics,
                        syntax::Pieces* pieces = nullptr) {
    Diagnostics lexical;
    Input input{source, language, lexical, {}, {}, !source.readable(), entry == Entry::File};
    tokenize(input, span.begin, span.end);

    // Nearly every file is sound, so only one that fails is repaired, and then read again.
    Diagnostics structural;
    ParsedExpression result;
    std::vector<syntax::Token> written;
    if (build(input, entry, lexical.hasErrors(), result, structural, pieces)) {
      structural = Diagnostics();
      written = input.tokens;
      repair(input, entry);
      if (std::optional<u32> stop = build(input, entry, true, result, structural, pieces)) {
        const syntax::Token& token = input.tokens[*stop];
        if (!lexical.hasErrors())
          structural.report(Code::Syntax, input.span(token), fmt::format("unexpected {}", quoted(input.text(token))));
        result.file.incomplete = true;
      }
    }
    if (pieces != nullptr) pieces->finish(input, result.file);
    for (const auto& [tag, after] : input.tags) result.file.tags.push_back({input.span(tag), after});
    scopeUnparsedNames(result.file, source, written.empty() ? input.tokens : written);
    result.file.damaged = lexical.hasErrors() || structural.hasErrors() || !source.readable();
    diagnostics.merge(std::move(lexical));
    diagnostics.merge(std::move(structural));
    return result;
  }

 private:
  /// Gives the index of the token at which the parser stopped, if it did. With `pieces`, the tree is left to them.
  std::optional<u32> build(Input& input, Entry entry, bool damaged, ParsedExpression& result, Diagnostics& diagnostics,
                           syntax::Pieces* pieces) {
    result = {
        {.source = input.source.id(), .language = input.language, .damaged = damaged, .incomplete = input.incomplete}};
    std::unique_ptr<syntax::Parser>& parser = parsers_[static_cast<u8>(input.language)];
    if (!parser) parser = syntax::Grammar::of(input.language).newParser();
    if (pieces != nullptr) return pieces->parse(input, *parser, damaged, diagnostics);
    std::unique_ptr<Builder> builder = newBuilder(input, result.file, diagnostics);
    std::optional<u32> stop = parser->parse(input.tokens, entry, [&](const Node& node) {
      if (entry == Entry::File) {
        builder->build(node);
      } else {
        result.root = builder->lone(node);
      }
    });
    builder->finish();
    builder->noteDropped();
    return stop;
  }

  std::array<std::unique_ptr<syntax::Parser>, 4> parsers_;
};

/// Only counts, so that a game that is too large is refused before it takes up any memory.
bool refuseTooManyTokens(const SourceSet& sources, std::span<const SourceId> files, Diagnostics& diagnostics) {
  std::size_t count = 0;
  for (const SourceId id : files) {
    const std::string_view text = sources[id].text();
    const syntax::Grammar& grammar = syntax::Grammar::of(languageOf(sources[id]));
    for (u32 at = 0; at < text.size();) {
      const syntax::Token token = grammar.scan(text, at);
      at = token.end;
      if (token.kind == syntax::Tok::Space || token.kind == syntax::Tok::Comment || ++count <= kMaxTokens) continue;
      diagnostics
          .report(
              Code::Limit, sources[id].span(token.begin, token.end),
              fmt::format("the game is too large: here it passes {} million words and signs", kMaxTokens / 1'000'000))
          .suggest("keep generated data in JSON tables or a world file");
      return true;
    }
  }
  return false;
}

/// What is kept of each of the files. The cache forgets all others.
std::vector<TreeCache::File*> keepOnly(TreeCache& cache, const SourceSet& sources, std::span<const SourceId> files) {
  auto old = std::exchange(cache.files, {});
  std::vector<TreeCache::File*> kept;
  for (const SourceId id : files) {
    auto known = old.extract(sources[id].path());
    const auto entry =
        known ? cache.files.insert(std::move(known))
              : cache.files.emplace(sources[id].path(), TreeCache::File{syntax::Pieces(cache.tokensInPiece)});
    kept.push_back(&entry->second);
  }
  return kept;
}

}  // namespace

std::optional<Language> languageOfPath(std::string_view path) {
  std::string extension = foldCase(path.substr(std::min(path.rfind('.'), path.size())));
  if (extension == ".adv") return Language::Adventure;
  if (extension == ".carl") return Language::Carl;
  if (extension == ".scriptarin") return Language::Scriptarin;
  if (extension == ".rea") return Language::Rea;
  return std::nullopt;
}

std::vector<ast::File> parseFiles(const SourceSet& sources, std::span<const SourceId> files, Diagnostics& diagnostics,
                                  TreeCache* cache) {
  // A thread costs more than it saves on less text than this.
  constexpr std::size_t kBytesPerThread = 32 << 10;
  std::size_t bytes = 0;
  for (SourceId id : files) bytes += sources[id].text().size();
  std::vector<ast::File> trees;
  for (SourceId id : files)
    trees.push_back({.source = id, .language = languageOf(sources[id]), .damaged = true, .incomplete = true});
  if (bytes > kMaxTokens && refuseTooManyTokens(sources, files, diagnostics)) return trees;

  std::vector<Reader> readers(std::min({bytes / kBytesPerThread + 1, files.size(), availableThreads()}));
  std::vector<Diagnostics> found(files.size());
  const auto kept = cache != nullptr ? keepOnly(*cache, sources, files) : std::vector<TreeCache::File*>();
  forEachInParallel(files.size(), readers.size(), [&](std::size_t index, std::size_t thread) {
    const SourceFile& source = sources[files[index]];
    trees[index] = cache != nullptr ? readers[thread].reread(source, found[index], *kept[index])
                                    : readers[thread].readFile(source, found[index]);
  });
  for (Diagnostics& each : found) diagnostics.merge(std::move(each));
  return trees;
}

std::optional<ParsedExpression> parseExpression(const SourceSet& sources, Span span, Language language,
                                                Diagnostics& diagnostics) {
  ParsedExpression result = Reader().read(sources[span.file], span, language, Entry::Expression, diagnostics);
  if (result.file.damaged) return std::nullopt;
  return result;
}

std::optional<ParsedExpression> parseSend(const SourceSet& sources, Span span, Diagnostics& diagnostics) {
  std::optional<ParsedExpression> result = parseExpression(sources, span, Language::Adventure, diagnostics);
  if (!result) return std::nullopt;
  ast::File& file = result->file;
  const ast::Expr root = file[result->root];
  bool hasArguments = root.kind == ast::ExprKind::Call;
  if ((hasArguments ? file[root.left] : root).kind != ast::ExprKind::Member) {
    diagnostics.report(Code::Syntax, root.span, "'send' needs both a receiver and a message")
        .suggest("write: send Receiver.Message(arguments)");
    return std::nullopt;
  }
  if (!hasArguments)
    result->root = file.exprs.add({.kind = ast::ExprKind::Call, .span = root.span, .left = result->root, .items = {}});
  return result;
}

}  // namespace fabula
