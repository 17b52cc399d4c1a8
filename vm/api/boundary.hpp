#pragma once

#include <fabula/fabula.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

#include "vm/heap/slot.hpp"
#include "vm/support/bytes.hpp"
#include "vm/support/text.hpp"

/// Where exceptions become statuses. Header only, since the compiler's library has no part of the runtime's.
namespace fabula::api {

struct Problem : std::runtime_error {
  Problem(FabulaStatus why, const std::string& message) : std::runtime_error(message), status(why) {}
  FabulaStatus status;
};

[[noreturn]] inline void misuse(const std::string& message) { throw Problem(FABULA_MISUSE, message); }
[[noreturn, gnu::noinline]] inline void misuse(const char* what, const char* rest) { misuse(std::string(what) + rest); }
[[noreturn]] inline void refuse(const std::string& message) { throw Problem(FABULA_REFUSED, message); }

template <class Pointer>
Pointer required(Pointer pointer, const char* what) {
  if (pointer == nullptr) misuse(what, " is null");
  return pointer;
}

inline std::string_view bytesIn(const void* bytes, std::size_t size, const char* what) {
  return size == 0 ? std::string_view() : std::string_view(static_cast<const char*>(required(bytes, what)), size);
}

inline std::string textIn(const char* text, const char* what) {
  if (!isValidUtf8(required(text, what))) misuse(what, " isn't UTF-8");
  return text;
}

/// For the exception that is being handled. The message lasts as long as it does.
inline std::pair<FabulaStatus, const char*> currentProblem() noexcept {
  try {
    throw;
  } catch (const Problem& problem) {
    return {problem.status, problem.what()};
  } catch (const ScriptError& error) {
    return {FABULA_REFUSED, error.what()};
  } catch (const FormatError& error) {
    return {FABULA_BAD_DATA, error.what()};
  } catch (const std::bad_alloc&) {
    return {FABULA_NO_MEMORY, "out of memory"};
  } catch (const std::exception& error) {
    return {FABULA_FAILED, error.what()};
  } catch (...) {
    return {FABULA_FAILED, "an unknown exception"};
  }
}

/// A message that is too long is cut between characters.
inline void fill(FabulaError* error, std::string_view message) noexcept {
  if (error == nullptr) return;
  std::size_t size = std::min(message.size(), sizeof error->message - 1);
  while (size > 0 && size < message.size() && (message[size] & 0xC0) == 0x80) --size;
  *std::copy_n(message.data(), size, error->message) = '\0';
}

/// Stores the new object that `make` gives, or null.
template <class Handle, class Make>
FabulaStatus create(Handle** handle, FabulaError* error, const Make& make) noexcept {
  try {
    *required(handle, "the place for the result") = nullptr;
    *handle = make();
    fill(error, "");
    return FABULA_OK;
  } catch (...) {
    const auto [status, message] = currentProblem();
    fill(error, message);
    return status;
  }
}

}  // namespace fabula::api
