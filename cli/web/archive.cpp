#include "cli/web/archive.hpp"

#include <minizip/zip.h>
#include <zlib.h>

#include <new>

#include "cli/console/file_kinds.hpp"

namespace fabula::cli {
namespace {

/// In memory, neither library can fail for any other reason.
void requireMemory(bool succeeded) {
  if (!succeeded) throw std::bad_alloc();
}

/// The file that minizip writes.
struct MemoryZip {
  std::string bytes;
  std::size_t at = 0;

  static MemoryZip& of(void* stream) { return *static_cast<MemoryZip*>(stream); }

  zlib_filefunc64_def functions() {
    return {.zopen64_file = [](void* self, const void*, int) { return self; },
            .zwrite_file =
                [](void*, void* stream, const void* data, uLong size) {
                  of(stream).bytes.replace(of(stream).at, size, static_cast<const char*>(data), size);
                  of(stream).at += size;
                  return size;
                },
            .ztell64_file = [](void*, void* stream) -> ZPOS64_T { return of(stream).at; },
            .zseek64_file = [](void*, void* stream, ZPOS64_T offset, int origin) -> long {
              MemoryZip& file = of(stream);
              file.at = offset + (origin == ZLIB_FILEFUNC_SEEK_SET   ? 0
                                  : origin == ZLIB_FILEFUNC_SEEK_CUR ? file.at
                                                                     : file.bytes.size());
              return 0;
            },
            .zclose_file = [](void*, void*) { return 0; },
            .zerror_file = [](void*, void*) { return 0; },
            .opaque = this};
  }
};

}  // namespace

std::string gzipped(std::string_view bytes) {
  constexpr int kGzip = MAX_WBITS + 16;
  z_stream stream{};
  requireMemory(deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, kGzip, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) ==
                Z_OK);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string zipped(const std::map<std::string, std::string>& files) {
  MemoryZip memory;
  zlib_filefunc64_def functions = memory.functions();
  const zipFile zip = zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &functions);
  requireMemory(zip != nullptr);
  const zip_fileinfo undated{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
  for (const auto& [path, bytes] : files) {
    requireMemory(zipOpenNewFileInZip(zip, path.c_str(), &undated, nullptr, 0, nullptr, 0, nullptr, Z_DEFLATED,
                                      Z_DEFAULT_COMPRESSION) == ZIP_OK &&
                  zipWriteInFileInZip(zip, bytes.data(), static_cast<unsigned>(bytes.size())) == ZIP_OK &&
                  zipCloseFileInZip(zip) == ZIP_OK);
  }
  requireMemory(zipClose(zip, std::string(kArchiveMark).c_str()) == ZIP_OK);
  return std::move(memory.bytes);
}

}  // namespace fabula::cli
