#include "cli/console/file_kinds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/system/paths.hpp"
#include "vm/support/checksum.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

constexpr std::string_view kPictureMark = "A diagram drawn by Fabula";

/// How a text of some kind starts, what else its head holds, and what its tail holds.
struct Signature {
  FileKind kind;
  std::string_view starts, holds, ends;
};

// JSON is known by more than its first key, since an author's table may have the same one.
constexpr auto kSignatures = std::to_array<Signature>({
    {FileKind::TestReport, "<?xml", "<testsuite"},
    {FileKind::TestReport, "<testsuite"},
    {FileKind::TestReport, "TN:", "\nSF:"},
    {FileKind::TestReport, "SF:", "", "end_of_record"},
    {FileKind::Diagram, "digraph nets {\npack="},
    {FileKind::Diagram, "digraph puzzles {\n  graph [nodesep="},
    {FileKind::Diagram, "<?xml", "<!-- Title: nets Pages:"},
    {FileKind::Diagram, "<?xml", "<!-- Title: puzzles Pages:"},
    {FileKind::Diagram, "<?xml", "<toolspecific tool=\"fabula\""},
    {FileKind::Diagram, "{\"nets\":[\n{\"name\":", "\"places\":["},
    {FileKind::Diagram, "{\"nets\":[]}\n"},
    {FileKind::Diagram, "{\"steps\":[\n{\"id\":0,\"kind\":", "", "\"oneOf\":["},
    {FileKind::Diagram, "{\"steps\":[]}\n"},
    {FileKind::Diagram, "flowchart TD\n", "", "  classDef optional stroke-dasharray: 4 3\n"},
    {FileKind::Diagram, "\x89PNG", "", kPictureMark},
    {FileKind::Diagram, "\xFF\xD8", "", kPictureMark},
    {FileKind::Diagram, "GIF89a", "", kPictureMark},
    {FileKind::Diagram, "%PDF", "", kPictureMark},
    {FileKind::Recording, kRecordingHeading},
    {FileKind::Walkthrough, kWalkthroughHeading},
    {FileKind::Sheet, kSheetHeading},
    {FileKind::Sheet, "id,speaker,text,translation,tags,script,file,line\n"},
    {FileKind::Sheet, "\xEF\xBB\xBFid,speaker,text,translation,tags,script,file,line\n"},
    {FileKind::Profile, R"({"exporter":"fabula profile",)"},
    {FileKind::Page, "<!doctype html>", kPageMark},
    {FileKind::Archive, "PK\3\4", "", kArchiveMark},
});

/// Also one that is cut short, damaged or from a newer release.
bool isSealed(std::string_view letters, std::string_view head) {
  // A transfer as text changes the line ends that follow the letters.
  if (head.substr(1).starts_with(letters) && head[0] == '\x89') return true;
  try {
    const std::string magic = fmt::format("\x89{}\r\n\x1A\n", letters);
    unseal({.magic = magic}, head);
    return true;
  } catch (const FormatError& error) {
    return error.kind != FormatError::Kind::Foreign;
  }
}

/// The same after a checkout that changed the line ends.
std::string withLineFeeds(std::string_view text) {
  std::string result(text);
  std::erase(result, '\r');
  return result;
}

std::string bigEndian(std::size_t number, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> (8 * bytes));
  return text;
}

}  // namespace

std::string_view nounOf(FileKind kind) {
  switch (kind) {
    case FileKind::Module: return "a module";
    case FileKind::Save: return "a save";
    case FileKind::Depfile: return "a depfile";
    case FileKind::TestReport: return "a test report";
    case FileKind::Diagram: return "a diagram";
    case FileKind::Recording: return "a recording";
    case FileKind::Walkthrough: return "a play";
    case FileKind::Page: return "a page";
    case FileKind::Archive: return "an archive";
    case FileKind::Sheet: return "a sheet";
    case FileKind::Profile: return "a profile";
    case FileKind::Rewritten: return "the new text";
    case FileKind::Starter: break;
  }
  return "a new file";
}

bool isOfKind(FileKind kind, std::string_view head, std::string_view tail) {
  if (head.empty()) return false;
  if (kind == FileKind::Rewritten) return true;
  if (kind == FileKind::Module || kind == FileKind::Save) return isSealed(kind == FileKind::Save ? "FSV" : "FBC", head);
  const std::string start = withLineFeeds(head), end = withLineFeeds(tail);
  if (kind == FileKind::Depfile) {
    constexpr std::string_view kAfterTarget = ": \\\n  ";
    const std::size_t at = start.find(kAfterTarget);
    return os::isAbsolute(start) && at != std::string::npos && os::isAbsolute(start.substr(at + kAfterTarget.size()));
  }
  return std::ranges::any_of(kSignatures, [&](const Signature& signature) {
    return signature.kind == kind && start.starts_with(signature.starts) &&
           start.find(signature.holds) != std::string::npos && end.find(signature.ends) != std::string::npos;
  });
}

bool isNameTaken(FileKind kind, std::string_view name) {
  if (kind == FileKind::Starter || kind == FileKind::Rewritten) return false;
  const std::string lower = asciiLower(name);
  if (lower.ends_with(".play")) return kind != FileKind::Recording && kind != FileKind::Walkthrough;
  return lower == "fabula.json" || std::ranges::any_of(std::array{".adv", ".carl", ".scriptarin", ".rea"},
                                                       [&](const char* source) { return lower.ends_with(source); });
}

std::string markedAsDiagram(std::string picture) {
  constexpr std::size_t kPngEndChunk = 12;
  const std::string mark(kPictureMark);
  if (picture.starts_with("\x89PNG") && picture.size() > kPngEndChunk) {
    const std::string chunk = std::string("tEXtComment") + '\0' + mark;
    picture.insert(picture.size() - kPngEndChunk, bigEndian(chunk.size() - 4, 4) + chunk + bigEndian(crc32(chunk), 4));
  } else if (picture.starts_with("\xFF\xD8") && picture.ends_with("\xFF\xD9")) {
    picture.insert(picture.size() - 2, "\xFF\xFE" + bigEndian(mark.size() + 2, 2) + mark);
  } else if (picture.starts_with("GIF8") && picture.ends_with(';')) {
    picture[4] = '9';  // The version of 1987 has no comments.
    picture.insert(picture.size() - 1, "!\xFE" + bigEndian(mark.size(), 1) + mark + '\0');
  } else if (const std::size_t last = picture.rfind("startxref"); picture.starts_with("%PDF") && last != picture.npos) {
    picture.insert(last, "% " + mark + '\n');
  }
  return picture;
}

}  // namespace fabula::cli
