#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/source/span.hpp"

namespace fabula {

class SourceSet;

enum class Severity : u8 { Off, Warning, Error };

enum class Code : u8 {
#define FABULA_DIAGNOSTIC(id, ...) id,
#include "compiler/source/diagnostics.def"
};

/// One row of diagnostics.def.
struct CodeInfo {
  Code code;
  std::string_view name;
  Severity severity;
  std::string_view summary;
  std::string_view explanation;
  std::string_view exampleFile;
  std::string_view example;
};

std::span<const CodeInfo> allCodes();
const CodeInfo& info(Code code);
std::optional<Code> findCode(std::string_view name);
/// `off`, `warning` or `error`.
std::string_view severityName(Severity severity);

/// An edit that mends the mistake. An empty span inserts, and an empty replacement deletes.
struct Fix {
  Span span;
  std::string replacement;
};

/// Another place that the message is about, such as the first of two declarations.
struct Note {
  Span span;
  std::string message;
};

/// Messages and suggestions start in lower case, have no full stop, and put the author's words in 'single quotes'.
struct Diagnostic {
  Code code = Code::Syntax;
  Severity severity = Severity::Error;
  Span span;
  std::string message;
  std::string suggestion;
  std::optional<Fix> fix;
  std::vector<Note> notes;

  Diagnostic& suggest(std::string text);
  Diagnostic& replace(Span where, std::string replacement);
  Diagnostic& note(Span where, std::string text);
  /// Suggests `name` in place of the span, with a fix. Does nothing if `name` is empty.
  Diagnostic& didYouMean(std::string_view name);
};

/// The manifest's choice for one code.
struct SeverityOverride {
  Code code;
  Severity severity;
};

/// Collects diagnostics. Each thread has its own, and they are merged afterwards.
class Diagnostics {
 public:
  /// No more errors than this, nor warnings, are kept; `omitted` counts the rest.
  static constexpr std::size_t kMaxKept = 1000;

  /// The result is valid until the next report.
  Diagnostic& report(Code code, Span span, std::string message);
  void merge(Diagnostics&& other);
  /// Drops what `fabula: allow` comments and overrides silence, applies the overrides, sorts by place, removes repeats
  /// and cuts a flood short.
  void finish(const SourceSet& sources, std::span<const SeverityOverride> overrides = {});

  const std::vector<Diagnostic>& all() const { return kept_; }
  /// These three include what was omitted.
  bool hasErrors() const { return errors_ > 0; }
  std::size_t errorCount() const { return errors_; }
  std::size_t warningCount() const { return warnings_; }
  std::size_t omitted() const { return errors_ + warnings_ - kept_.size(); }
  /// True once further errors are only counted, so that a costly suggestion can be spared.
  bool flooded() const { return errors_ >= kMaxKept; }

 private:
  std::vector<Diagnostic> kept_;
  Diagnostic discarded_;
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
};

/// The diagnostic as people read it: `file:line:column: error: message [code]`, the underlined line, notes and
/// suggestion.
std::string renderText(const Diagnostic& diagnostic, const SourceSet& sources, bool colour = false);
/// The first `limit` of them, then a count of the rest.
std::string renderText(const Diagnostics& diagnostics, const SourceSet& sources, bool colour = false,
                       std::size_t limit = 50);

}  // namespace fabula
