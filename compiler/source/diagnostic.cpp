#include "compiler/source/diagnostic.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "compiler/source/names.hpp"
#include "compiler/source/source.hpp"

namespace fabula {
namespace {

constexpr CodeInfo kCodes[] = {
#define FABULA_DIAGNOSTIC(id, name, severity, ...) {Code::id, name, Severity::severity, __VA_ARGS__},
#include "compiler/source/diagnostics.def"
};

/// The `fabula: allow CODE, CODE` comments of the files that have warnings.
class Allowances {
 public:
  explicit Allowances(const SourceSet& sources) : sources_(sources), scanned_(sources.size()) {}

  bool silence(const Diagnostic& diagnostic) {
    SourceId id = diagnostic.span.file;
    if (!id || info(diagnostic.code).severity == Severity::Error) return false;
    const SourceFile& file = sources_[id];
    if (!scanned_[id.index]) {
      scanned_[id.index] = true;
      for (u32 line = 1; line <= file.lineCount(); ++line) scanLine(file, line);
    }
    u32 line = file.lineOf(diagnostic.span.begin);
    return allowed_.contains({id, line, diagnostic.code}) || allowed_.contains({id, line - 1, diagnostic.code});
  }

 private:
  static constexpr std::string_view kMarker = "fabula:";

  /// Outside a string, the marker can only be in a comment, even on a line that doesn't open one.
  static std::string_view afterMarker(std::string_view text) {
    if (text.find(kMarker) == std::string_view::npos) return {};
    bool inString = false;
    bool inComment = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      std::string_view rest = text.substr(at);
      if (inString) {
        inString = rest[0] != '"';
        at += rest[0] == '\\' ? 1 : 0;
      } else if (rest.starts_with(kMarker)) {
        return rest.substr(kMarker.size());
      } else if (!inComment) {
        inString = rest[0] == '"';
        inComment = rest[0] == '#' || rest.starts_with("//") || rest.starts_with("/*");
      }
    }
    return {};
  }

  static std::string_view nextWord(std::string_view& text) {
    constexpr std::string_view kSeparators = " \t,\u00A0";
    text.remove_prefix(std::min(text.find_first_not_of(kSeparators), text.size()));
    std::string_view word = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"));
    text.remove_prefix(word.size());
    return word;
  }

  void scanLine(const SourceFile& file, u32 line) {
    std::string_view rest = afterMarker(file.line(line));
    if (nextWord(rest) != "allow") return;
    while (std::optional<Code> code = findCode(nextWord(rest))) allowed_.insert({file.id(), line, *code});
  }

  const SourceSet& sources_;
  std::vector<bool> scanned_;
  std::set<std::tuple<SourceId, u32, Code>> allowed_;
};

void sortByPlace(std::vector<Diagnostic>& diagnostics, const SourceSet& sources) {
  auto key = [&](const Diagnostic& one) {
    std::string_view path = one.span ? sources[one.span.file].path() : std::string_view();
    return std::tuple(path, one.span.begin, one.code, std::string_view(one.message));
  };
  std::stable_sort(diagnostics.begin(), diagnostics.end(),
                   [&](const auto& a, const auto& b) { return key(a) < key(b); });
  auto same = [&](const auto& a, const auto& b) { return key(a) == key(b); };
  diagnostics.erase(std::unique(diagnostics.begin(), diagnostics.end(), same), diagnostics.end());
}

}  // namespace

std::span<const CodeInfo> allCodes() { return kCodes; }

const CodeInfo& info(Code code) { return kCodes[static_cast<std::size_t>(code)]; }

std::optional<Code> findCode(std::string_view name) {
  for (const CodeInfo& row : kCodes) {
    if (row.name == name) return row.code;
  }
  return std::nullopt;
}

std::string_view severityName(Severity severity) {
  constexpr std::string_view kNames[] = {"off", "warning", "error"};
  return kNames[static_cast<std::size_t>(severity)];
}

Diagnostic& Diagnostic::suggest(std::string text) {
  suggestion = std::move(text);
  return *this;
}

Diagnostic& Diagnostic::replace(Span where, std::string replacement) {
  fix = Fix{where, std::move(replacement)};
  return *this;
}

Diagnostic& Diagnostic::note(Span where, std::string text) {
  notes.push_back({where, std::move(text)});
  return *this;
}

Diagnostic& Diagnostic::didYouMean(std::string_view name) {
  if (name.empty()) return *this;
  return suggest("did you mean " + quoted(name) + "?").replace(span, std::string(name));
}

// Warnings are all kept until `finish`, since any of them may turn out to be silenced.
Diagnostic& Diagnostics::report(Code code, Span span, std::string message) {
  Diagnostic diagnostic{.code = code, .severity = info(code).severity, .span = span, .message = std::move(message)};
  if (diagnostic.severity != Severity::Error) {
    ++warnings_;
  } else if (errors_++ >= kMaxKept) {
    return discarded_ = std::move(diagnostic);
  }
  return kept_.emplace_back(std::move(diagnostic));
}

void Diagnostics::merge(Diagnostics&& other) {
  std::size_t errors = errors_;
  for (Diagnostic& diagnostic : other.kept_) {
    if (diagnostic.severity != Severity::Error || errors++ < kMaxKept) kept_.push_back(std::move(diagnostic));
  }
  errors_ += other.errors_;
  warnings_ += other.warnings_;
  other = Diagnostics();
}

void Diagnostics::finish(const SourceSet& sources, std::span<const SeverityOverride> overrides) {
  auto counter = [&](const Diagnostic& one) -> std::size_t& {
    return one.severity == Severity::Error ? errors_ : warnings_;
  };
  Allowances allowances(sources);
  for (Diagnostic& diagnostic : kept_) {
    --counter(diagnostic);
    for (const SeverityOverride& choice : overrides) {
      if (choice.code == diagnostic.code && info(choice.code).severity != Severity::Error) {
        diagnostic.severity = choice.severity;
      }
    }
    if (allowances.silence(diagnostic)) diagnostic.severity = Severity::Off;
  }
  std::erase_if(kept_, [](const Diagnostic& one) { return one.severity == Severity::Off; });
  sortByPlace(kept_, sources);

  std::vector<Diagnostic> shown;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  for (Diagnostic& diagnostic : kept_) {
    ++counter(diagnostic);
    if ((diagnostic.severity == Severity::Error ? errors : warnings)++ < kMaxKept)
      shown.push_back(std::move(diagnostic));
  }
  kept_ = std::move(shown);
}

}  // namespace fabula
