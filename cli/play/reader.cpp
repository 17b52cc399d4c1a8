#include "cli/play/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "cli/console/status.hpp"
#include "cli/play/line.hpp"
#include "compiler/source/encoding.hpp"
#include "compiler/source/source.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

[[noreturn]] void failToRead(const std::string& name, int cause) {
  wrongCall(fmt::format("can't read '{}': {}", name, std::strerror(cause)));
}

PlayMistake tooLarge(std::string_view what) {
  return {.message = fmt::format("{} is too large: the limit is {} MiB", what, kMaxSourceBytes >> 20),
          .code = Code::Limit};
}

PlayMistake badEncoding(const DecodedText& decoded, std::size_t lineStart) {
  const auto at = static_cast<u32>(decoded.problemOffset - lineStart);
  return {decoded.problem, decoded.suggestion, at, at, Code::Encoding};
}

bool isBlank(std::string_view text) {
  try {
    return splitLine(text).words.empty();
  } catch (const PlayError&) {
    return false;
  }
}

}  // namespace

PlayReader::PlayReader(std::string name, std::string bytes) : name_(std::move(name)) { takeWhole(std::move(bytes)); }

PlayReader::PlayReader(const std::string& path) : name_(path == "-" ? "<stdin>" : path) {
  if (path != "-" && !(file_ = os::openToRead(path))) failToRead(name_, errno);
  const int descriptor = file_ ? *file_ : os::kStandardInput;
  const std::optional<os::FileStatus> status = os::statusOf(descriptor);
  if (!status) return;  // A closed standard input is an empty one.
  if (!status->isRegular && !status->isFolder) {
    pipe_.emplace(descriptor);
    return;
  }
  std::optional<std::string> bytes = os::readAll(descriptor, kMaxSourceBytes);
  if (!bytes) failToRead(name_, errno);
  file_.close();
  takeWhole(std::move(*bytes));
}

void PlayReader::takeWhole(std::string bytes) {
  if (bytes.size() >= kMaxSourceBytes) {
    unreadable_ = tooLarge("this file");
    return;
  }
  DecodedText decoded = decodeText(std::move(bytes));
  if (decoded.problem.empty()) {
    bytes_ = std::move(decoded.text);
    return;
  }
  const std::string_view before = std::string_view(decoded.text).substr(0, decoded.problemOffset);
  const std::size_t start = before.rfind('\n') + 1;
  number_ = 1 + static_cast<u32>(std::count(before.begin(), before.end(), '\n'));
  line_ = decoded.text.substr(start, decoded.text.find('\n', start) - start);
  unreadable_ = badEncoding(decoded, start);
}

bool PlayReader::readMore() {
  if (ended_) return false;
  bytes_.erase(0, std::exchange(at_, 0));
  if (beforeWaiting) beforeWaiting();
  std::array<char, 16384> block;
  const i64 got = pipe_->read(block);
  if (got < 0) failToRead(name_, errno);
  bytes_.append(block.data(), static_cast<std::size_t>(got));
  ended_ = got == 0;
  return !ended_;
}

void PlayReader::stopWaiting() {
  constexpr int kPatienceMs = 50;
  constexpr std::size_t kMostAhead = 1 << 20;
  if (!isPipe()) return;
  while (bytes_.size() - at_ < kMostAhead && pipe_->await(kPatienceMs)) {
    if (!readMore()) return;
  }
  if (!std::exchange(ended_, true))
    bytes_.resize(std::max(at_, bytes_.rfind('\n') + (byteOrderMark_.starts_with('\xFF') ? 2 : 1)));
}

bool PlayReader::has(std::size_t count) {
  while (bytes_.size() - at_ < count) {
    if (!readMore()) return false;
  }
  return true;
}

char32_t PlayReader::unitAt(std::size_t offset) const {
  const auto byte = [&](std::size_t index) -> char32_t { return static_cast<u8>(bytes_[at_ + offset + index]); };
  if (byteOrderMark_.empty()) return byte(0);
  return byteOrderMark_[0] == '\xFE' ? byte(0) << 8 | byte(1) : byte(1) << 8 | byte(0);
}

bool PlayReader::lineComes() {
  constexpr int kPatienceMs = 500;
  const auto hasLine = [this] {
    // After a carriage return, a line feed ends no line.
    const std::size_t skipped = afterReturn_ ? std::max<std::size_t>(byteOrderMark_.size(), 1) : 0;
    return ended_ || bytes_.size() - at_ >= kMaxSourceBytes ||
           bytes_.find_first_of("\r\n", at_ + skipped) != std::string::npos;
  };
  while (isPipe() && !hasLine()) {
    if (beforeWaiting) beforeWaiting();
    if (!pipe_->await(kPatienceMs)) return false;
    readMore();
  }
  return true;
}

bool PlayReader::nextOfPipe() {
  if (number_ == 0 && has(1) && unitAt(0) >= 0xFE && has(2) && (unitAt(0) ^ unitAt(1)) == 1) {
    byteOrderMark_ = bytes_.substr(at_, 2);
    at_ += 2;
  }
  const std::size_t unit = byteOrderMark_.empty() ? 1 : 2;
  // A carriage return ends its line at once, since waiting to see whether a line feed follows could be for ever.
  if (std::exchange(afterReturn_, false) && has(unit) && unitAt(0) == '\n') at_ += unit;
  if (!has(1)) return false;

  ++number_;
  std::size_t size = 0;
  while (size < kMaxSourceBytes && has(size + unit) && unitAt(size) != '\n' && unitAt(size) != '\r') size += unit;
  if (size >= kMaxSourceBytes) {
    line_.clear();
    unreadable_ = tooLarge("this line");
    return true;
  }
  const bool closed = has(size + unit);
  afterReturn_ = closed && unitAt(size) == '\r';
  DecodedText decoded = decodeText(byteOrderMark_ + bytes_.substr(at_, closed ? size : std::string::npos));
  at_ = closed ? at_ + size + unit : bytes_.size();
  if (!decoded.problem.empty()) unreadable_ = badEncoding(decoded, 0);
  line_ = std::move(decoded.text);
  return true;
}

bool PlayReader::nextOfFile() {
  if (at_ >= bytes_.size()) return false;
  const std::size_t end = std::min(bytes_.find('\n', at_), bytes_.size());
  line_.assign(bytes_, at_, end - at_);
  at_ = end + 1;
  ++number_;
  return true;
}

bool PlayReader::next() {
  const bool found = std::exchange(held_, false) || unreadable_ || (isPipe() ? nextOfPipe() : nextOfFile());
  if (!unreadable_) return found;
  ended_ = true;
  at_ = bytes_.size();
  throw PlayError(*std::exchange(unreadable_, std::nullopt));
}

bool PlayReader::nextIf(const std::function<bool(const std::string&)>& wanted) {
  while (!held_ && !unreadable_ && (isPipe() ? nextOfPipe() : nextOfFile()) && !unreadable_) {
    if (wanted(line_)) return true;
    held_ = !isBlank(line_);
  }
  return false;
}

std::optional<i64> PlayReader::nextRoll() {
  return nextIf([](const std::string& line) { return rollOf(line).has_value(); }) ? rollOf(line_) : std::nullopt;
}

const std::string* PlayReader::peek() {
  while (!held_ && !unreadable_ && lineComes() && (isPipe() ? nextOfPipe() : nextOfFile()) && !unreadable_)
    held_ = !isBlank(line_);
  return held_ ? &line_ : nullptr;
}

bool PlayReader::mayHold(std::string_view lowerCase) const {
  return isPipe() || asciiLower(bytes_).find(lowerCase) != std::string::npos;
}

std::string PlayReader::render(const PlayMistake& mistake, bool colour) const {
  return cli::render(mistake, name_, number_, line_, colour);
}

}  // namespace fabula::cli
