#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/ir/analysis.hpp"

namespace fabula {

struct TreeCache;

struct CompileOptions {
  /// Also look for what only deserves a warning. Without this, warnings that checking comes upon are still reported.
  bool warnings = false;
  bool references = false;
  bool translations = true;    ///< Off, the PO files aren't looked at.
  TreeCache* trees = nullptr;  ///< For one who analyses a game again and again.
};

/// Parses and checks. The diagnostics are then finished: silenced as the game asks, sorted and cut short. The libraries
/// that the manifest names are added to the project's sources.
Analysis analyze(Project& project, Diagnostics& diagnostics, const CompileOptions& options = {});
/// Also generates code. Gives nothing if there are errors, those that `diagnostics` held already included.
std::optional<Module> compile(Project& project, Diagnostics& diagnostics, const CompileOptions& options = {});

enum class SnippetKind : u8 {
  Expression,  ///< `coins + 1`. The function's result is its value; kVoid for a call that has none.
  Condition,   ///< Likewise, but it must be a bool.
  Assignment,  ///< `Guard.Seen = 3`, or with `:=`.
  Call,        ///< `move "axe" <1, 2>`: what follows a play file's `call`.
  Send,        ///< `Guard.Noise(2)`: what follows its `send`.
};

/// What a snippet's names mean. None may wait.
struct SnippetScope {
  Language language = Language::Adventure;
  /// The frame, if any: its locals in scope at `pc`, and self's fields, methods and state variables can be named.
  FunctionId function;
  u32 pc = 0;
  /// The type of an REA entity that the running game knows by this name, or none. WORLD's are known without it.
  std::function<ReaTypeId(std::string_view)> entityType;
};

struct SnippetResult {
  std::optional<Snippet> snippet;
  /// Without a snippet: the first mistake. The bytes of its span count from the text's start, and its file is none.
  Diagnostic error;
  /// With one: a Call's arguments, or what stands around the outermost operators, which are `op`. Counted likewise.
  std::vector<Span> parts;
  ast::Op op = ast::Op::None;
};

/// Compiles text against a module alone. Making one indexes the module's names, so keep it for many snippets.
class SnippetCompiler {
 public:
  /// The module must outlive it.
  explicit SnippetCompiler(const Module& module);
  SnippetCompiler(SnippetCompiler&&) noexcept;
  SnippetCompiler& operator=(SnippetCompiler&&) noexcept;
  ~SnippetCompiler();

  SnippetResult compile(SnippetKind kind, std::string_view text, const SnippetScope& scope = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fabula
