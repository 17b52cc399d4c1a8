#include "vm/record/record.hpp"

namespace fabula::record {
namespace {

constexpr int kLengthBytes = 4;

template <class Kind>
Entry entryFrom(ByteReader& reader) {
  Kind entry;
  reader.read(entry);
  reader.expectEnd();
  return entry;
}

}  // namespace

std::string encode(const Entry& entry) {
  ByteWriter body, whole;
  body.number(entry.index());
  std::visit([&](const auto& each) { body.write(each); }, entry);
  whole.fixed(body.bytes().size(), kLengthBytes);
  whole.raw(body.bytes());
  return whole.take();
}

void Tape::append(std::string_view bytes) {
  bytes_ += bytes;
  if (end_ == 0) {
    if (bytes_.size() < kEnvelopeSize) return;
    unseal(kRecordFormat, std::string_view(bytes_).substr(0, kEnvelopeSize));
    end_ = kEnvelopeSize;
  }
  for (std::string_view rest; (rest = std::string_view(bytes_).substr(end_ - forgotten_)).size() > kLengthBytes;) {
    const u64 length = ByteReader(rest).fixed(kLengthBytes);
    if (length == 0) refuseAsDamaged(kRecordFormat, "an entry is empty");
    if (length > rest.size() - kLengthBytes) return;
    const bool meets = holds<Rendezvous>(end_);
    end_ += kLengthBytes + length;
    if (meets) meeting_ = end_;
  }
}

std::size_t Tape::kindAt(u64 place) const { return static_cast<u8>(bytes_[place - forgotten_ + kLengthBytes]); }

Entry Tape::read(u64& place) const {
  ByteReader whole(std::string_view(bytes_).substr(place - forgotten_), kRecordFormat.noun);
  const u64 length = whole.fixed(kLengthBytes);
  ByteReader reader(whole.raw(length), kRecordFormat.noun);
  constexpr std::array kReaders{entryFrom<Input>, entryFrom<Reply>, entryFrom<Opening>, entryFrom<Rendezvous>};
  Entry entry = kReaders[reader.number(kReaders.size() - 1)](reader);
  place += kLengthBytes + length;
  return entry;
}

void Tape::forget(u64 place) {
  if (place <= forgotten_ + bytes_.size() / 2) return;
  bytes_.erase(0, place - forgotten_);
  forgotten_ = place;
}

}  // namespace fabula::record
