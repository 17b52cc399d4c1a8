#include "compiler/source/pages.hpp"

#include <cstdint>

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace fabula {
namespace {

/// Several pages, to spare calls of the system.
constexpr std::size_t kReleasedBlock = 16 << 10;

std::size_t offsetInBlock(const std::byte* address, std::size_t block) {
  return reinterpret_cast<std::uintptr_t>(address) % block;
}

}  // namespace

void releasePages([[maybe_unused]] std::span<const std::byte> bytes) {
#ifdef MADV_DONTNEED
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t skipped = (page - offsetInBlock(bytes.data(), page)) % page;
  if (bytes.size() < skipped + page) return;
  madvise(const_cast<std::byte*>(bytes.data()) + skipped, (bytes.size() - skipped) / page * page, MADV_DONTNEED);
#endif
}

SpentRows::SpentRows(std::span<const std::byte> bytes, std::size_t rowSize)
    : bytes_(bytes),
      rowSize_(rowSize),
      lead_(offsetInBlock(bytes.data(), kReleasedBlock)),
      spent_(bytes.size() / rowSize),
      spentBytes_((lead_ + bytes.size()) / kReleasedBlock + 1) {}

void SpentRows::add(u32 row) {
  if (spent_[row]) return;
  spent_[row] = true;
  // A row may lie across two blocks. One that the array shares with something else never fills up.
  for (std::size_t at = lead_ + row * rowSize_, end = at + rowSize_; at < end;) {
    const std::size_t block = at / kReleasedBlock, next = std::min(end, (block + 1) * kReleasedBlock);
    spentBytes_[block] += static_cast<u32>(next - at);
    if (spentBytes_[block] == kReleasedBlock)
      releasePages(bytes_.subspan(block * kReleasedBlock - lead_, kReleasedBlock));
    at = next;
  }
}

}  // namespace fabula
