#include "vm/bytecode/format.hpp"

#include "vm/bytecode/verifier.hpp"

namespace fabula {

std::string writeModule(const Module& module) {
  ByteWriter payload;
  payload.write(module);
  return seal(kModuleFormat, payload.bytes());
}

Module readModule(std::string_view file) {
  ByteReader payload(unseal(kModuleFormat, file).payload, kModuleFormat.noun);
  Module module;
  payload.read(module);
  payload.expectEnd();
  if (layOut(module.types)) payload.refuse("a record has no layout");
  if (const auto fault = verifyModule(module)) payload.refuse(*fault);
  return module;
}

}  // namespace fabula
