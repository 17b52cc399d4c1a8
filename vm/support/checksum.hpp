#pragma once

#include <string>
#include <string_view>

#include "vm/support/bytes.hpp"

namespace fabula {

/// The CRC-32 of zlib and PNG.
u32 crc32(std::string_view bytes);

/// A kind of file that is stored in an envelope.
struct FileFormat {
  std::string_view magic;  ///< Eight bytes.
  std::string_view noun;   ///< For messages: "module".
  u32 version = 1;         ///< What is written, and the newest that is read.
};

/// The magic, then in little-endian order the version (4 bytes), the payload's length (8), the payload's CRC (4) and
/// the CRC of those 24 bytes (4). This never changes, so that any release can tell a newer file from a damaged one.
inline constexpr std::size_t kEnvelopeSize = 28;

std::string seal(const FileFormat& format, std::string_view payload);
/// The same without a copy, for a payload that may be huge.
void sealInPlace(const FileFormat& format, std::string& payload);

[[noreturn]] void refuseAsDamaged(const FileFormat& format, std::string_view why);

struct Unsealed {
  u32 version = 0;
  std::string_view payload;  ///< Part of the file's bytes.
};

/// Throws FormatError.
Unsealed unseal(const FileFormat& format, std::string_view file);

/// A file of any version that `Versions` knows, as the present one would hold it. Throws FormatError.
template <class Root, class Versions>
Root readSealed(const FileFormat& format, std::string_view file) {
  const auto [version, payload] = unseal(format, file);
  ByteReader reader(payload, format.noun);
  Root root;
  reader.readAs(Versions{version}, root);
  reader.expectEnd();
  root.version = version;
  Versions{version}.upgrade(root);
  return root;
}

}  // namespace fabula
