#include "compiler/syntax/parse.hpp"

#include "compiler/source/names.hpp"
#include "vm/bytecode/ids.hpp"

namespace fabula {

std::optional<Language> languageOfPath(std::string_view path) {
  std::string extension = foldCase(path.substr(std::min(path.rfind('.'), path.size())));
  if (extension == ".adv") return Language::Adventure;
  if (extension == ".carl") return Language::Carl;
  if (extension == ".scriptarin") return Language::Scriptarin;
  if (extension == ".rea") return Language::Rea;
  return std::nullopt;
}

}  // namespace fabula
