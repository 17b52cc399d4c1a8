#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "compiler/project/map_formats.hpp"
#include "compiler/source/base64.hpp"
#include "compiler/source/names.hpp"

namespace fabula::maps {
namespace {

using Bytes = std::vector<u8>;

Bytes decodeLayer(std::string_view text, Span span) {
  char stray = 0;
  if (const std::optional<std::string> bytes = decodeBase64(text, stray)) return {bytes->begin(), bytes->end()};
  const std::string what = (stray & 0x80) == 0 ? quoted(std::string(1, stray)) : "a character beyond ASCII";
  throw Unreadable{span, fmt::format("the layer's data isn't base64: it holds {}", what)};
}

/// These two fill `out` and give how much of it they used, so no file unpacks to more than its map can hold.
std::size_t inflateInto(Bytes& out, Bytes& packed, std::string& failure) {
  z_stream stream{};
  stream.next_in = packed.data();
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = out.data();
  stream.avail_out = static_cast<uInt>(out.size());
  constexpr int kZlibOrGzip = MAX_WBITS + 32;
  if (inflateInit2(&stream, kZlibOrGzip) != Z_OK) throw std::bad_alloc();
  if (inflate(&stream, Z_FINISH) != Z_STREAM_END && stream.avail_out != 0) {
    failure = stream.msg != nullptr ? stream.msg : "it ends too soon";
  }
  inflateEnd(&stream);
  return out.size() - stream.avail_out;
}

std::size_t unzstdInto(Bytes& out, const Bytes& packed, std::string& failure) {
  const std::size_t size = ZSTD_decompress(out.data(), out.size(), packed.data(), packed.size());
  if (ZSTD_isError(size) == 0) return size;
  if (ZSTD_getErrorCode(size) != ZSTD_error_dstSize_tooSmall) failure = ZSTD_getErrorName(size);
  return out.size();
}

Bytes unpack(Bytes packed, std::string_view compression, std::size_t tiles, Span span) {
  if (compression.empty()) return packed;
  if (compression != "zlib" && compression != "gzip" && compression != "zstd") {
    throw Unreadable{span, fmt::format("the compression {} isn't supported", quoted(compression)),
                     "save the layer with zlib, gzip or zstd, or without compression"};
  }
  Bytes bytes(4 * tiles + 1);
  std::string failure;
  bytes.resize(compression == "zstd" ? unzstdInto(bytes, packed, failure) : inflateInto(bytes, packed, failure));
  if (!failure.empty()) throw Unreadable{span, fmt::format("the layer's {} data is damaged: {}", compression, failure)};
  if (bytes.size() > 4 * tiles) {
    throw Unreadable{span, fmt::format("the layer's {} data holds more than the map's {} tiles", compression, tiles)};
  }
  return bytes;
}

}  // namespace

Unreadable unsupportedEncoding(std::string_view encoding, Span span) {
  return {span, fmt::format("the layer encoding {} isn't supported", quoted(encoding)),
          "save the layer as CSV or base64"};
}

void LayerReader::addTile(u32 id) {
  if (count_ < map_.solid.size() && (id & kIdWithoutFlips) != 0) {
    visit_(static_cast<i32>(count_ % map_.width), static_cast<i32>(count_ / map_.width), id);
  }
  ++count_;
}

void LayerReader::add(std::string_view number, Span span) {
  const std::optional<i64> id = wholeNumber(number);
  if (!id || *id < 0 || *id > 0xFFFFFFFF) {
    throw Unreadable{span, fmt::format("the tile at ({}, {}) must be a whole number from 0 to 4294967295, but is {}",
                                       count_ % map_.width, count_ / map_.width, quoted(number))};
  }
  addTile(static_cast<u32>(*id));
}

void LayerReader::addCsv(std::string_view text) {
  for (text = trimmed(text); !text.empty();) {
    const std::size_t end = std::min(text.find(','), text.size());
    add(trimmed(text.substr(0, end)), span_);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

void LayerReader::addBase64(std::string_view text, std::string_view compression) {
  const Bytes bytes = unpack(decodeLayer(text, span_), compression, map_.solid.size(), span_);
  if (bytes.size() % 4 != 0) {
    throw Unreadable{span_, fmt::format("the layer's data has {} bytes, but each tile takes 4", bytes.size())};
  }
  for (std::size_t at = 0; at < bytes.size(); at += 4) {
    addTile(bytes[at] | u32{bytes[at + 1]} << 8 | u32{bytes[at + 2]} << 16 | u32{bytes[at + 3]} << 24);
  }
}

void LayerReader::finish() const {
  if (count_ == map_.solid.size()) return;
  throw Unreadable{span_, fmt::format("the layer has {} tiles, but a map of {} by {} needs {}", count_, map_.width,
                                      map_.height, map_.solid.size())};
}

}  // namespace fabula::maps
