#include "vm/support/bytes.hpp"

#include <algorithm>
#include <bit>

#include "vm/support/text.hpp"

namespace fabula {

void ByteWriter::number(u64 value) {
  for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
  bytes_ += static_cast<char>(value);
}

void ByteWriter::fixed(u64 value, int size) {
  for (int i = 0; i < size; ++i) bytes_ += static_cast<char>(value >> (8 * i));
}

void ByteWriter::put(double value) { fixed(std::bit_cast<u64>(value), 8); }

void ByteWriter::put(std::string_view text) {
  number(text.size());
  raw(text);
}

u64 ByteReader::number(u64 largest) {
  if (rest_.empty() || static_cast<u8>(rest_.front()) > std::min<u64>(largest, 0x7F)) return longNumber(largest);
  const auto small = static_cast<u8>(rest_.front());
  rest_.remove_prefix(1);
  return small;
}

[[gnu::noinline]] u64 ByteReader::longNumber(u64 largest) {
  u64 value = 0;
  for (int shift = 0;; shift += 7) {
    if (rest_.empty()) refuse("it ends in the middle of a value");
    const auto byte = static_cast<u8>(rest_.front());
    rest_.remove_prefix(1);
    if (shift == 63 && byte > 1) refuse("a number has more than 64 bits");
    value |= u64{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  if (value > largest) refuse("a number is too large for its place");
  return value;
}

u64 ByteReader::fixed(int size) {
  const std::string_view bytes = raw(static_cast<u64>(size));
  u64 value = 0;
  for (int i = 0; i < size; ++i) value |= u64{static_cast<u8>(bytes[i])} << (8 * i);
  return value;
}

std::string_view ByteReader::raw(u64 size) {
  if (size > rest_.size()) refuse("it ends in the middle of a value");
  const std::string_view bytes = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return bytes;
}

void ByteReader::expectEnd() const {
  if (!atEnd()) refuse("other bytes follow its last value");
}

void ByteReader::refuse(std::string_view why) const {
  throw FormatError(FormatError::Kind::Damaged, "the " + std::string(noun_) + " is damaged: " + std::string(why));
}

u64 ByteReader::roomFor(u64 count, std::size_t itemSize) {
  if (count * itemSize > mayReserve_) return 0;
  mayReserve_ -= count * itemSize;
  return count;
}

/// Most of a module is these, and nearly all take one byte or two.
void ByteReader::get(u32& value) {
  const auto byte = [&](std::size_t at) { return u32{static_cast<u8>(rest_[at])}; };
  if (rest_.size() < 2 || (byte(0) & byte(1) & 0x80) != 0) return getLong(value);
  const u32 more = byte(0) >> 7;
  value = ((byte(0) & 0x7F) | byte(1) * more << 7) - 1;
  rest_.remove_prefix(1 + more);
}

[[gnu::noinline]] void ByteReader::getLong(u32& value) { value = static_cast<u32>(number(kNone) - 1); }

void ByteReader::get(i64& value) {
  const u64 stored = number();
  value = static_cast<i64>(stored >> 1 ^ (0 - (stored & 1)));
}

void ByteReader::get(double& value) { value = std::bit_cast<double>(fixed(8)); }

void ByteReader::get(std::string& text) {
  text = raw(number());
  if (!isValidUtf8(text)) refuse("a text is not valid UTF-8");
}

}  // namespace fabula
