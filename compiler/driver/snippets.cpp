#include <cassert>

#include "compiler/check/snippet.hpp"
#include "compiler/codegen/codegen.hpp"
#include "compiler/driver/driver.hpp"
#include "compiler/syntax/parse.hpp"
#include "vm/bytecode/verifier.hpp"

namespace fabula {
namespace {

/// The first `=` outside strings and brackets.
std::size_t findEquals(std::string_view text) {
  bool inString = false;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (inString && c == '\\') ++at;
    if (c == '"') inString = !inString;
    if (inString) continue;
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (c == '=' && depth == 0) return at;
  }
  return std::string_view::npos;
}

/// One snippet on its way from text to code.
class SnippetJob {
 public:
  SnippetJob(check::Context& context, SnippetKind kind, std::string_view text, const SnippetScope& scope)
      : context_(context), kind_(kind), scope_(scope), length_(static_cast<u32>(text.size())) {
    // CARL's own way to write a call with a result is in brackets.
    const std::string source = kind == SnippetKind::Call ? '[' + std::string(text) + ']' : std::string(text);
    const SourceFile& file = sources_[sources_.add("<input>", source, diagnostics_)];
    whole_ = file.span(0, static_cast<u32>(file.text().size()));
    context.beginSnippet(sources_, diagnostics_, snippet_.texts);
    context.runningEntityType = scope.entityType;
  }

  SnippetResult run() {
    if (!diagnostics_.hasErrors()) compile();
    for (const Diagnostic& diagnostic : diagnostics_.all()) {
      if (diagnostic.severity == Severity::Error) return {.error = detached(diagnostic)};
    }
    assert(!verifySnippet(context_.module(), snippet_));
    return {.snippet = std::move(snippet_), .parts = std::move(parts_), .op = op_};
  }

 private:
  std::optional<ParsedExpression> parse(Span span) {
    if (kind_ == SnippetKind::Send) return parseSend(sources_, span, diagnostics_);
    return parseExpression(sources_, span, kind_ == SnippetKind::Call ? Language::Carl : scope_.language, diagnostics_);
  }

  void compile() {
    Span first = whole_;
    std::optional<ParsedExpression> value;
    if (kind_ == SnippetKind::Assignment) {
      const std::string_view text = sources_.text(whole_);
      const std::size_t equals = findEquals(text);
      if (equals == std::string_view::npos) {
        diagnostics_.report(Code::Syntax, whole_, "an assignment is written 'NAME = VALUE'");
        return;
      }
      first.end = static_cast<u32>(equals - text.substr(0, equals).ends_with(':'));
      value = parse({whole_.file, static_cast<u32>(equals + 1), whole_.end});
    }
    const std::optional<ParsedExpression> parsed = parse(first);
    if (diagnostics_.hasErrors()) return;

    noteParts(parsed->file, parsed->file[parsed->root]);
    check::SnippetChecker checker(context_, parsed->file, scope_.function, scope_.pc);
    Function& function = snippet_.function;
    function.name = "<input>";
    function.language = parsed->file.language;
    switch (kind_) {
      case SnippetKind::Condition: function.result = checker.test(parsed->root); break;
      case SnippetKind::Assignment: function.result = checker.assign(parsed->root, value->file, value->root); break;
      case SnippetKind::Send: function.result = checker.send(parsed->root); break;
      default: function.result = checker.evaluate(parsed->root);
    }
    if (checker.body().damaged && !diagnostics_.hasErrors())
      diagnostics_.report(Code::TypeMismatch, whole_, "this can't be worked out in a running game");
    if (diagnostics_.hasErrors()) return;
    if (scope_.function) {
      function.owner = context_.module().functions[scope_.function].owner;
      function.state = context_.module().functions[scope_.function].state;
    }
    generateSnippet(context_.module(), checker.body(), scope_.function, snippet_);
  }

  void noteParts(const ast::File& file, const ast::Expr& root) {
    if (kind_ == SnippetKind::Call && root.kind == ast::ExprKind::Call) {
      for (const ast::ExprId argument : file[root.items]) parts_.push_back(detached(file[argument].span));
    }
    if (root.kind != ast::ExprKind::Chain) return;
    parts_.push_back({{}, 0, length_});
    for (const ast::Link& link : file[root.links]) {
      parts_.push_back({{}, link.span.end, std::exchange(parts_.back().end, link.span.begin)});
      op_ = link.op;
    }
  }

  /// Counted from the start of the text as it was given.
  Span detached(Span span) const {
    const u32 added = kind_ == SnippetKind::Call ? 1 : 0;
    const auto offset = [&](u32 at) { return std::min(std::max(at, added) - added, length_); };
    return {{}, offset(span.begin), offset(span.end)};
  }

  Diagnostic detached(Diagnostic diagnostic) const {
    diagnostic.span = detached(diagnostic.span);
    diagnostic.fix.reset();
    diagnostic.notes.clear();
    return diagnostic;
  }

  check::Context& context_;
  SnippetKind kind_;
  const SnippetScope& scope_;
  u32 length_;
  SourceSet sources_;
  Diagnostics diagnostics_;
  Span whole_;
  Snippet snippet_;
  std::vector<Span> parts_;
  ast::Op op_ = ast::Op::None;
};

}  // namespace

struct SnippetCompiler::State {
  explicit State(const Module& module) : context(module) {}
  check::Context context;
};

SnippetCompiler::SnippetCompiler(const Module& module) : state_(std::make_unique<State>(module)) {}
SnippetCompiler::SnippetCompiler(SnippetCompiler&&) noexcept = default;
SnippetCompiler& SnippetCompiler::operator=(SnippetCompiler&&) noexcept = default;
SnippetCompiler::~SnippetCompiler() = default;

SnippetResult SnippetCompiler::compile(SnippetKind kind, std::string_view text, const SnippetScope& scope) {
  return SnippetJob(state_->context, kind, text, scope).run();
}

}  // namespace fabula
