// Owners for the handles of fabula.h, for C++17. Each converts to its handle, so the C functions take it as it is.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "fabula.h"

namespace fabula::embed {

class Error : public std::runtime_error {
 public:
  Error(FabulaStatus status, const char* message) : std::runtime_error(message), status_(status) {}
  FabulaStatus status() const { return status_; }

 private:
  FabulaStatus status_;
};

class Module {
 public:
  /// Throws Error.
  explicit Module(std::string_view bytes) {
    FabulaModule* made = nullptr;
    FabulaError error{};
    const FabulaStatus status = fabula_module_new(bytes.data(), bytes.size(), &made, &error);
    if (status != FABULA_OK) throw Error(status, error.message);
    handle_.reset(made);
  }

  operator const FabulaModule*() const { return handle_.get(); }

 private:
  struct Free {
    void operator()(FabulaModule* module) const { fabula_module_free(module); }
  };
  std::unique_ptr<FabulaModule, Free> handle_;
};

/// Its end calls `cancel` and `destroyed`, so declare it after what they use.
class VM {
 public:
  /// Throws Error.
  explicit VM(const FabulaModule* module, const FabulaConfig& config = {}) {
    FabulaVM* made = nullptr;
    FabulaError error{};
    const FabulaStatus status = fabula_vm_new(module, &config, &made, &error);
    if (status != FABULA_OK) throw Error(status, error.message);
    handle_.reset(made);
  }

  operator FabulaVM*() const { return handle_.get(); }

  /// Throws Error for any status but FABULA_OK and FABULA_QUIT. Gives whether the game goes on.
  bool check(FabulaStatus status) const {
    if (status != FABULA_OK && status != FABULA_QUIT) throw Error(status, fabula_error(*this));
    return status == FABULA_OK;
  }

  /// A save that is the caller's to keep. Throws Error.
  std::string save() const {
    const void* bytes = nullptr;
    size_t size = 0;
    const FabulaStatus status = fabula_save(*this, &bytes, &size);
    if (status != FABULA_OK) throw Error(status, fabula_error(*this));
    return {static_cast<const char*>(bytes), size};
  }

 private:
  struct Free {
    void operator()(FabulaVM* vm) const { fabula_vm_free(vm); }
  };
  std::unique_ptr<FabulaVM, Free> handle_;
};

}  // namespace fabula::embed
