#pragma once

#include <stdexcept>

#include "cli/rpc/addresses.hpp"
#include "cli/rpc/json.hpp"
#include "compiler/source/source.hpp"

namespace fabula::lsp {

using cli::Json;

enum class ErrorCode {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
  RequestCancelled = -32800,
  RequestFailed = -32803,
};

struct RequestError : std::runtime_error {
  RequestError(ErrorCode why, const std::string& message) : std::runtime_error(message), code(why) {}
  ErrorCode code;
};

/// What the editor can do, and how it names files and places.
class Client {
 public:
  /// Takes the parameters of `initialize`.
  void agree(const Json& parameters);
  /// What it has said there, by a JSON pointer. Null if nothing.
  const Json& said(std::string_view pointer) const;
  bool can(const std::string& capability) const { return said("/capabilities/" + capability) == true; }
  bool lists(const std::string& capability, const char* item) const;
  std::string_view encoding() const;
  cli::ColumnUnit unit() const { return unit_; }

  /// The real path; for what is no file, a name that no file has.
  std::string pathOf(const std::string& uri) const;
  /// From now on the file, and others near it, are named like this. A text that is no file takes the extension of its
  /// language. Gives the path.
  std::string adopt(const std::string& uri, const std::string& language = {});
  /// Empty for a library's file, if the editor can't show one.
  std::string uriOf(const std::string& path) const;

  /// In a text with any line ends. What lies beyond a line's end, or the text's, is that end.
  u32 offsetOf(std::string_view text, const Json& position) const;

 private:
  Json parameters_;
  cli::ColumnUnit unit_ = cli::ColumnUnit::Utf16;
  cli::Spellings spellings_;
  std::map<std::string, std::string> uris_, paths_;
};

/// Turns bytes into lines and characters. It goes on from its last answer, so places in order take linear time.
class Ruler {
 public:
  Ruler(const SourceSet& sources, cli::ColumnUnit unit) : sources_(sources), unit_(unit) {}

  /// Both count from 0.
  LineColumn locate(SourceId file, u32 offset);
  Json rangeOf(Span span);

 private:
  const SourceSet& sources_;
  cli::ColumnUnit unit_;
  Span measured_;  ///< From the start of a line.
  u32 units_ = 0;
};

inline constexpr std::string_view kLibraryScheme = "fabula-library:/";

}  // namespace fabula::lsp
