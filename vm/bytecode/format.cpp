#include "vm/bytecode/format.hpp"

#include "vm/bytecode/verifier.hpp"

namespace fabula {
namespace {

/// More than nearly any module takes. Room that isn't used is never touched, whereas growing would copy it all.
std::size_t roomFor(const Module& module) {
  std::size_t bytes = 4096 + 64 * (module.globals.size() + module.types.size()) + 256 * module.classes.size();
  for (const ModuleFile& file : module.files) bytes += 2 * file.text.size();
  for (const Function& function : module.functions) bytes += 64 + 20 * function.code.size();
  return bytes;
}

}  // namespace

std::string writeModule(const Module& module, SourceText sources) {
  std::vector<ModuleFile> files;
  for (const ModuleFile& file : module.files) {
    files.push_back({file.path, sources == SourceText::Kept ? file.text : "", file.library,
                     file.text.empty() ? file.checksum : sourceChecksum(file.text)});
  }
  ByteWriter payload;
  payload.reserve(roomFor(module));
  module.fields([&](const std::vector<ModuleFile>&, const auto&... rest) { payload.write(files, rest...); });
  std::string file = payload.take();
  sealInPlace(kModuleFormat, file);
  return file;
}

Module readModule(std::string_view file) {
  auto module = readSealed<Module, ModuleHistory>(kModuleFormat, file);
  if (layOut(module.types)) refuseAsDamaged(kModuleFormat, "a record has no layout");
  if (const auto fault = verifyModule(module)) refuseAsDamaged(kModuleFormat, *fault);
  return module;
}

}  // namespace fabula
