#include "vm/support/checksum.hpp"

#include <fmt/core.h>

#include <array>

namespace fabula {
namespace {

constexpr std::size_t kMagicSize = 8, kCheckedHeaderSize = 24;

/// Row k tells what a byte adds to the CRC when k more follow it, so that eight are taken at once.
constexpr auto kCrcTable = [] {
  std::array<std::array<u32, 256>, 8> table{};
  for (u32 byte = 0; byte < 256; ++byte) {
    u32 crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xEDB88320 : 0);
    table[0][byte] = crc;
  }
  for (std::size_t row = 1; row < table.size(); ++row) {
    for (u32 byte = 0; byte < 256; ++byte) {
      table[row][byte] = (table[row - 1][byte] >> 8) ^ table[0][table[row - 1][byte] & 0xFF];
    }
  }
  return table;
}();

[[noreturn]] void refuseAsTruncated(const FileFormat& format, std::size_t size) {
  throw FormatError(FormatError::Kind::Truncated,
                    fmt::format("the {} is cut short: it ends after {} bytes", format.noun, size));
}

/// Whether the header's own checksum holds once the right magic stands in it.
bool headerHolds(const FileFormat& format, std::string_view file) {
  if (file.size() < kEnvelopeSize) return false;
  std::string header(format.magic);
  header += file.substr(kMagicSize, kCheckedHeaderSize - kMagicSize);
  return crc32(header) == ByteReader(file.substr(kCheckedHeaderSize)).fixed(4);
}

}  // namespace

void refuseAsDamaged(const FileFormat& format, std::string_view why) {
  throw FormatError(FormatError::Kind::Damaged, fmt::format("the {} is damaged: {}", format.noun, why));
}

u32 crc32(std::string_view bytes) {
  u32 crc = 0xFFFFFFFF;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    u32 next = 0;
#pragma GCC unroll 8
    for (u32 i = 0; i < 8; ++i) {
      next ^= kCrcTable[7 - i][static_cast<u8>(static_cast<u8>(bytes[i]) ^ (i < 4 ? crc >> (8 * i) : 0))];
    }
    crc = next;
  }
  for (const char byte : bytes) crc = (crc >> 8) ^ kCrcTable[0][static_cast<u8>(crc ^ static_cast<u8>(byte))];
  return ~crc;
}

std::string seal(const FileFormat& format, std::string_view payload) {
  std::string file;
  file.reserve(kEnvelopeSize + payload.size());
  file = payload;
  sealInPlace(format, file);
  return file;
}

void sealInPlace(const FileFormat& format, std::string& payload) {
  ByteWriter file;
  file.raw(format.magic);
  file.fixed(format.version, 4);
  file.fixed(payload.size(), 8);
  file.fixed(crc32(payload), 4);
  file.fixed(crc32(file.bytes()), 4);
  payload.insert(0, file.bytes());
}

Unsealed unseal(const FileFormat& format, std::string_view file) {
  if (!format.magic.starts_with(file.substr(0, kMagicSize))) {
    if (headerHolds(format, file)) refuseAsDamaged(format, "its first bytes have changed");
    throw FormatError(FormatError::Kind::Foreign, fmt::format("this is not a Fabula {}", format.noun));
  }
  if (file.size() < kEnvelopeSize) refuseAsTruncated(format, file.size());
  if (!headerHolds(format, file)) refuseAsDamaged(format, "its header doesn't match its checksum");

  ByteReader header(file.substr(kMagicSize));
  const auto version = static_cast<u32>(header.fixed(4));
  const u64 length = header.fixed(8);
  const std::string_view payload = file.substr(kEnvelopeSize);
  if (version > format.version) {
    throw FormatError(FormatError::Kind::Newer,
                      fmt::format("the {} has format version {}, and this Fabula reads up to version {}: it needs a "
                                  "newer Fabula",
                                  format.noun, version, format.version));
  }
  if (version == 0) refuseAsDamaged(format, "there is no format version 0");
  if (payload.size() < length) refuseAsTruncated(format, file.size());
  if (payload.size() > length) refuseAsDamaged(format, "other bytes follow its end");
  if (crc32(payload) != header.fixed(4)) refuseAsDamaged(format, "its contents don't match their checksum");
  return {version, payload};
}

}  // namespace fabula
