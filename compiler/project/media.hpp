#pragma once

#include <array>
#include <string_view>

#include "vm/support/text.hpp"

namespace fabula {

/// A kind of picture or sound that every browser knows.
struct Medium {
  std::string_view extension, type;

  bool isSound() const { return type.starts_with("audio/"); }
};

/// Of two with one type, the first is the usual. Sounds are in the order in which a line's recordings are preferred.
inline constexpr auto kMedia = std::to_array<Medium>({{".png", "image/png"},
                                                      {".jpg", "image/jpeg"},
                                                      {".jpeg", "image/jpeg"},
                                                      {".gif", "image/gif"},
                                                      {".webp", "image/webp"},
                                                      {".avif", "image/avif"},
                                                      {".svg", "image/svg+xml"},
                                                      {".ogg", "audio/ogg"},
                                                      {".mp3", "audio/mpeg"},
                                                      {".wav", "audio/wav"}});

/// By its extension, in any letter case. Null for any other file.
inline const Medium* mediumOf(std::string_view path) {
  const std::string lower = asciiLower(path);
  for (const Medium& medium : kMedia) {
    if (lower.ends_with(medium.extension)) return &medium;
  }
  return nullptr;
}

}  // namespace fabula
