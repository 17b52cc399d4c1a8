#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/history.hpp"
#include "vm/save/history.hpp"
#include "vm/support/bytes.hpp"

namespace fabula {
namespace {

/// The compiler's name for the one template argument in a function's signature, without namespaces.
std::string argumentIn(std::string_view signature) {
  std::string name(signature.substr(signature.find(" = ") + 3));
  name.erase(name.find_first_of(";]"));
  for (const std::string_view space : {"fabula::", "save::"}) {
    if (name.starts_with(space)) name.erase(0, space.size());
  }
  return name;
}

template <class Type>
std::string nameOfType() {
  return argumentIn(__PRETTY_FUNCTION__);
}

template <auto Enumerator>
const char* signatureWith() {
  return __PRETTY_FUNCTION__;
}

std::string operandsOf(Op op) {
  const OpInfo& info = infoOf(op);
  return fmt::format(" {} {} {}", static_cast<int>(info.a), static_cast<int>(info.b), static_cast<int>(info.c));
}
std::string operandsOf(Builtin id) { return fmt::format(" ({}){}", infoOf(id).parameters, infoOf(id).result); }
std::string operandsOf(auto) { return ""; }

/// What a version of a format stores: a line for each struct with its members, and one for each number with a meaning.
template <class Version>
class Shape {
 public:
  template <class Root>
  static std::set<std::string> of(Version version, Root root) {
    Shape shape(version);
    shape.spell(root);
    for (std::size_t at = 0; at < kDirections.size(); ++at)
      shape.lines_.insert(fmt::format("number Direction {:03} {}", at, kDirections[at]));
    return shape.lines_;
  }

 private:
  explicit Shape(Version version) : version_(version) {}

  std::string spell(bool) { return "bool"; }
  std::string spell(u8) { return "u8"; }
  std::string spell(u32) { return "u32"; }
  std::string spell(u64) { return "u64"; }
  std::string spell(i64) { return "i64"; }
  std::string spell(double) { return "real"; }
  std::string spell(Point) { return "point"; }
  std::string spell(const std::string&) { return "text"; }
  template <class Tag>
  std::string spell(Id<Tag>) {
    return nameOfType<Tag>();
  }
  template <class Item>
  std::string spell(const std::vector<Item>&) {
    return '[' + spell(Item()) + ']';
  }
  template <class Item, std::size_t Size>
  std::string spell(const std::array<Item, Size>&) {
    return fmt::format("{}*{}", Size, spell(Item()));
  }
  template <class Item>
  std::string spell(const std::optional<Item>&) {
    return spell(Item()) + '?';
  }

  template <class Enum>
  requires std::is_enum_v<Enum> std::string spell(Enum) {
    constexpr std::size_t kTried = std::is_same_v<Enum, Op> || std::is_same_v<Enum, Builtin> ? 256 : 32;
    const auto signatures = []<std::size_t... Number>(std::index_sequence<Number...>) {
      return std::array{signatureWith<static_cast<Enum>(Number)>()...};
    }
    (std::make_index_sequence<kTried>());
    for (std::size_t number = 0; number < kTried; ++number) {
      const std::string name = argumentIn(signatures[number]);
      if (name.find(')') != std::string::npos) continue;  // A number without a name.
      lines_.insert(fmt::format("number {} {:03} {}{}", nameOfType<Enum>(), number, name.substr(name.rfind(':') + 1),
                                operandsOf(static_cast<Enum>(number))));
    }
    // A built-in's number stands in an instruction's operand.
    if constexpr (std::is_same_v<Enum, Op>) spell(Builtin());
    return nameOfType<Enum>();
  }

  template <HasFields Row>
  std::string spell(Row row) {
    const std::string name = nameOfType<Row>();
    if (!seen_.insert(name).second) return name;
    std::map<const void*, std::string> names;
    std::istringstream listed(Row::kFieldNames);
    row.fields([&](auto&... members) { (std::getline(listed >> std::ws, names[&members], ','), ...); });
    std::string line = "struct " + name;
    version_.fields(row, [&](auto&... members) { ((line += ' ' + names[&members] + ':' + spell(members)), ...); });
    lines_.insert(line);
    return name;
  }

  Version version_;
  std::set<std::string> seen_, lines_;
};

/// Each version is read as its file in this folder has it. A later one may have given more numbers a meaning.
template <class Versions, class Root>
void checkShapes(std::string_view format) {
  for (u32 version = 1; version <= Versions::kPresent; ++version) {
    const std::string path = fmt::format("tests/unit/formats/{}-{}.txt", format, version);
    const std::set<std::string> shape = Shape<Versions>::of(Versions{version}, Root());
    const bool present = version == Versions::kPresent;
    if (present && std::getenv("FABULA_UNRELEASED_FORMAT") != nullptr) {
      std::ofstream file(path);
      for (const std::string& line : shape) file << line << '\n';
    }
    std::set<std::string> pinned;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) pinned.insert(line);

    std::string differences;
    for (const std::string& line : pinned) differences += shape.contains(line) ? "" : "\n- " + line;
    for (const std::string& line : shape)
      differences += pinned.contains(line) || (!present && line.starts_with("number")) ? "" : "\n+ " + line;
    CHECK_MESSAGE(differences.empty(), path, " no longer holds: see \"Changing a format\" in docs/bytecode.md",
                  differences);
  }
}

TEST_CASE("each version of a module is read as it was written") { checkShapes<ModuleHistory, Module>("module"); }

TEST_CASE("each version of a save is read as it was written") {
  checkShapes<save::SaveHistory, save::Snapshot>("save");
}

}  // namespace
}  // namespace fabula
