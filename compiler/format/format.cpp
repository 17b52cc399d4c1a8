#include "compiler/format/format.hpp"

#include <algorithm>

#include "compiler/format/layout.hpp"
#include "compiler/syntax/grammar.hpp"
#include "compiler/syntax/parse.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

using format::Gap;
using format::Remark;

class Printer {
 public:
  explicit Printer(const syntax::Input& input) : input_(input) {}

  std::vector<Fix> print(const std::vector<Gap>& gaps) {
    for (u32 at = 0; at < gaps.size(); ++at) print(gaps[at], at);
    alignComments();
    std::erase_if(spaces_, [&](const Fix& fix) {
      return input_.source.text().substr(fix.span.begin, fix.span.end - fix.span.begin) == fix.replacement;
    });
    return std::move(spaces_);
  }

 private:
  static constexpr std::size_t kIndent = 2;

  /// A comment that follows code to the end of its line.
  struct Trailer {
    std::size_t space, line, column;
  };

  std::string lineStart(u32 indent, bool blank) const {
    return (spaces_.empty() ? "" : blank ? "\n\n" : "\n") + std::string(indent * kIndent, ' ');
  }

  /// `text` is a piece of the source, and follows the last.
  void put(std::string space, std::string_view text) {
    for (const std::string_view part : {std::string_view(space), text}) {
      line_ += static_cast<std::size_t>(std::ranges::count(part, '\n'));
      column_ = (part.find('\n') == part.npos ? column_ : 0) + countCodePoints(part.substr(part.rfind('\n') + 1));
    }
    const auto begin = static_cast<u32>(text.data() - input_.source.text().data());
    spaces_.push_back({input_.source.span(done_, begin), std::move(space)});
    done_ = begin + static_cast<u32>(text.size());
  }

  /// Those of lines that follow each other start in one column, unless that is far from one's code.
  void alignComments() {
    constexpr std::size_t kWidestGap = 40;
    for (auto first = trailers_.begin(); first != trailers_.end();) {
      auto end = first + 1;
      std::size_t least = first->column, most = least;
      for (; end != trailers_.end() && end->line == end[-1].line + 1; ++end) {
        if (std::max(most, end->column) - std::min(least, end->column) > kWidestGap) break;
        least = std::min(least, end->column);
        most = std::max(most, end->column);
      }
      for (; first != end; ++first) spaces_[first->space].replacement.append(most - first->column, ' ');
    }
  }

  bool closes(u32 token) const {
    using enum syntax::Tok;
    return isAnyOf(input_.tokens[token].kind, {Comma, Semicolon, RightParen, RightBracket});
  }

  /// As the two signs of `- -1` would.
  bool wouldFuse(u32 token) const {
    const std::string_view before = input_.text(input_.tokens[token - 1]);
    const std::string both = std::string(before).append(input_.text(input_.tokens[token]));
    return syntax::Grammar::of(input_.language).scan(both, 0).end != before.size();
  }

  void print(const Gap& gap, u32 token) {
    std::vector<Remark> remarks = format::remarksBefore(input_, token);
    const bool last = token + 1 == input_.tokens.size();
    if (token == 0) remarks.front().lineEnds = 1;
    if (!gap.newLine || last) remarks.back().lineEnds = last ? 1 : 0;
    if (gap.newLine && std::ranges::none_of(remarks, &Remark::lineEnds)) remarks.back().lineEnds = 1;
    const auto startsLine = [](const Remark& remark) { return remark.lineEnds > 0; };
    const auto firstLine = std::ranges::find_if(remarks, startsLine);
    for (auto remark = remarks.begin(); remark != remarks.end(); ++remark) {
      const bool comment = remark + 1 != remarks.end(),
                 endsLine = comment && (input_.language == Language::Carl || remark->text.starts_with("//"));
      std::string space;
      if (startsLine(*remark)) {
        const bool tokensLine = std::none_of(remark + 1, remarks.end(), startsLine);
        space = lineStart(tokensLine ? gap.indent : gap.commentIndent, remark->lineEnds > 1 &&
                                                                           (gap.keepsBlank || !tokensLine) &&
                                                                           (gap.keepsFirst || remark != firstLine));
      } else if (comment || !gap.tight || (remarks.size() > 1 ? !closes(token) : wouldFuse(token))) {
        space = " ";
        if (endsLine) trailers_.push_back({spaces_.size(), line_, column_});
      }
      put(std::move(space),
          remark->text.substr(0, endsLine ? remark->text.find_last_not_of(" \t") + 1 : remark->text.size()));
    }
  }

  const syntax::Input& input_;
  std::vector<Fix> spaces_;
  std::vector<Trailer> trailers_;
  u32 done_ = 0;
  std::size_t line_ = 0, column_ = 0;
};

}  // namespace

std::optional<std::vector<Fix>> formatScript(const SourceSet& sources, SourceId id, Diagnostics& diagnostics) {
  const ast::File tree = std::move(parseFiles(sources, {&id, 1}, diagnostics).front());
  if (tree.damaged || diagnostics.hasErrors()) return std::nullopt;
  syntax::Input input{sources[id], tree.language, diagnostics};
  tokenize(input, 0, static_cast<u32>(sources[id].text().size()));
  return Printer(input).print(format::layOut(input));
}

std::string applyFixes(std::string_view text, std::span<const Fix> fixes) {
  std::string result;
  u32 done = 0;
  for (const Fix& fix : fixes) {
    result.append(text.substr(done, fix.span.begin - done)).append(fix.replacement);
    done = fix.span.end;
  }
  return result.append(text.substr(done));
}

}  // namespace fabula
