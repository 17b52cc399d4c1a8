#include "vm/bytecode/format.hpp"

#include <cmath>
#include <cstdlib>
#include <random>

#include "modules.hpp"
#include "vm/bytecode/disassembler.hpp"
#include "vm/machine/machine.hpp"

namespace fabula {
namespace {

using Why = FormatError::Kind;

std::optional<Why> refusalOf(std::string_view file) {
  try {
    readModule(file);
  } catch (const FormatError& error) {
    return error.kind;
  }
  return std::nullopt;
}

struct Recorder : Host {
  std::string said;
  void effect(const Effect& effect) override {
    if (effect.name == "log" || effect.name == "sayLine") said += toText(effect.arguments.back()) + '\n';
  }
};

std::string play(Module module, bool optimize = true) {
  Recorder host;
  Machine machine(std::make_shared<Game>(std::move(module)), host,
                  {.frame = 100'000, .maxSteps = 500, .maxMemory = 1 << 20, .maxDepth = 50, .optimize = optimize});
  machine.start();
  machine.advance(3'000'000);
  machine.pauseAfter(2000);
  machine.run();
  return host.said + (machine.failure() ? formatFailure(machine.module(), *machine.failure()) : "");
}

TEST_CASE("the checksum is zlib's") {
  CHECK(crc32("") == 0);
  CHECK(crc32("123456789") == 0xCBF43926);
  CHECK(crc32("The quick brown fox jumps over the lazy dog") == 0x414FA339);
}

TEST_CASE("values are written as the same bytes on every machine, and read back") {
  ByteWriter writer;
  writer.write(u32{299}, kNone, i64{-2}, true, 1.0, std::string("é"), std::optional<u8>(7));
  CHECK(writer.bytes() == std::string("\xAC\x02\0\x03\x01\0\0\0\0\0\0\xF0\x3F\x02\xC3\xA9\x01\x07", 18));

  const std::vector<i64> edges{0, -1, std::numeric_limits<i64>::min(), std::numeric_limits<i64>::max()};
  const Value nested = Value::ofList({Value::ofString("a"), Value::ofList({Value::ofPoint({1, -2})})});
  ByteWriter more;
  more.write(edges, nested, -0.0);
  std::vector<i64> numbers;
  Value value;
  double zero = 1;
  ByteReader reader(more.bytes());
  reader.read(numbers, value, zero);
  CHECK(numbers == edges);
  CHECK(value == nested);
  CHECK(std::signbit(zero));
  CHECK(reader.atEnd());
}

TEST_CASE("the reader refuses what no writer wrote") {
  std::string text;
  u32 number = 0;
  std::vector<Value> values;
  CHECK_THROWS_AS(ByteReader("\x05hi").read(text), FormatError);
  CHECK_THROWS_AS(ByteReader("\x01\xFF").read(text), FormatError);
  CHECK_THROWS_AS(ByteReader("\xFF\xFF\xFF\xFF\x7F").read(number), FormatError);
  CHECK_THROWS_AS(ByteReader(std::string(11, '\xFF')).number(), FormatError);
  CHECK_THROWS_AS(ByteReader("\xFF\xFF\xFF\x7F").read(values), FormatError);
  std::string deep;
  for (int depth = 0; depth < 100'000; ++depth) deep += '\1' + std::string(19, '\0');
  CHECK_THROWS_WITH(ByteReader(deep).read(values), "the file is damaged: its lists are nested too deeply");
}

TEST_CASE("a module reads back as the same bytes, and plays the same") {
  for (const SourceText sources : {SourceText::Dropped, SourceText::Kept}) {
    const std::string file = writeModule(fairground(), sources);
    const Module read = readModule(file);
    CHECK(writeModule(read, sources) == file);
    CHECK(play(read) == play(fairground()));
    CHECK(read.files[0].text == (sources == SourceText::Kept ? fairground().files[0].text : ""));
    CHECK(read.files[0].checksum == sourceChecksum(fairground().files[0].text));
  }
}

TEST_CASE("cut, changed, newer and foreign files are told apart") {
  const std::string file = writeModule(fairground());
  for (std::size_t at = 0; at < file.size(); at += at < 2 * kEnvelopeSize ? 1 : 97) {
    CAPTURE(at);
    CHECK(refusalOf(file.substr(0, at)) == Why::Truncated);
    std::string changed = file;
    changed[at] = static_cast<char>(changed[at] ^ 1 << at % 8);
    CHECK(refusalOf(changed) == Why::Damaged);
  }
  CHECK(refusalOf(file + '\n') == Why::Damaged);
  CHECK(refusalOf(seal({kModuleFormat.magic, "module", kModuleFormat.version + 1}, "anything")) == Why::Newer);
  CHECK(refusalOf(seal({"OTHERFMT", "other"}, "anything")) == Why::Foreign);
  CHECK(refusalOf("action start { print 1; }") == Why::Foreign);
}

TEST_CASE("a module of format version 1 still opens and plays") {
  const Module module = readModule(fileBytes("tests/unit/bytecode/version1.fbc"));
  CHECK(play(module) == fileBytes("tests/unit/bytecode/version1.txt"));
  CHECK(!module.files[0].text.empty());
  CHECK(module.files[0].checksum == sourceChecksum(module.files[0].text));
}

// FABULA_SEEDS sets how many are tried.
TEST_CASE("a module that is changed behind its checksum is refused, or runs safely and the same in both engines") {
  const std::string payload = writeModule(fairground()).substr(kEnvelopeSize);
  const char* wanted = std::getenv("FABULA_SEEDS");
  const u64 count = wanted != nullptr ? std::strtoull(wanted, nullptr, 10) : 400;
  u64 refused = 0;
  for (u64 seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    std::string changed = payload;
    for (u64 edits = 1 + random() % 2; edits > 0; --edits) {
      char& byte = changed[random() % changed.size()];
      byte = static_cast<char>(random() % 2 == 0 ? random() % 16 : byte + random() % 5 - 2);
    }
    try {
      const Module module = readModule(seal(kModuleFormat, changed));
      CHECK(!disassemble(module).empty());
      CHECK(play(module) == play(module, false));
    } catch (const FormatError&) {
      ++refused;
    } catch (const ScriptError&) {
      ++refused;
    }
  }
  CHECK(refused > count / 4);
  CHECK(refused < count);
}

TEST_CASE("the manual lists every opcode as the table has it") {
  std::string page = fileBytes("docs/bytecode.md");
  std::erase(page, '\\');
  u32 number = 0;
  for (const OpInfo& info : opcodes()) {
    CAPTURE(info.name);
    const std::size_t row = page.find("| " + std::to_string(number++) + " | `" + std::string(info.name) + "` |");
    REQUIRE(row != std::string::npos);
    CHECK(page.substr(row, page.find('\n', row) - row).ends_with(std::string(info.meaning) + " |"));
  }
}

}  // namespace
}  // namespace fabula
