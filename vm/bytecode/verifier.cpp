#include "vm/bytecode/verifier.hpp"

#include "vm/bytecode/verifier/checker.hpp"
#include "vm/support/bytes.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

using verifier::require;

/// Visits every stored member, for what holds wherever a text or a place stands, and counts them.
class Sweep {
 public:
  explicit Sweep(std::size_t fileCount) : fileCount_(fileCount) {}

  u64 items = 0;

  void operator()(const std::string& text) { require(isValidUtf8(text), "a text is not valid UTF-8"); }
  void operator()(const Location& location) {
    require(location.file == kNone || location.file < fileCount_, "a source position is in no file");
  }
  template <class Item>
  void operator()(const std::vector<Item>& list) {
    items += list.size();
    for (const Item& item : list) (*this)(item);
  }
  template <class Key, class Row>
  void operator()(const Table<Key, Row>& table) {
    (*this)(static_cast<const std::vector<Row>&>(table));
  }
  template <class Item>
  void operator()(const std::optional<Item>& item) {
    if (item) (*this)(*item);
  }
  template <class Other>
  void operator()([[maybe_unused]] const Other& other) {
    if constexpr (HasFields<Other>) {
      other.fields([this](const auto&... members) { ((*this)(members), ...); });
    }
  }

 private:
  std::size_t fileCount_;
};

std::optional<std::string> faultOf(const std::function<void()>& check) {
  try {
    check();
  } catch (verifier::Fault& fault) {
    return std::move(fault.message);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> verifyModule(const Module& module) {
  return faultOf([&] {
    Sweep sweep(module.files.size());
    sweep(module);
    verifier::Checker checker(module);
    checker.allow(sweep.items);
    for (const Function& function : module.functions) {
      verifier::within("function", function.name, [&] { checkSignature(checker, function); });
    }
    checkTables(checker);
    verifier::checkWording(module.wording);
    for (const Function& function : module.functions) {
      verifier::within("function", function.name, [&] { checkBody(checker, function); });
    }
  });
}

std::optional<std::string> verifySnippet(const Module& module, const Snippet& snippet) {
  return faultOf([&] {
    const Function& function = snippet.function;
    // Its own text is in none of the module's files.
    Sweep sweep(kNone);
    sweep(function);
    sweep(snippet.texts);
    sweep(snippet.lines);
    verifier::Checker checker(module);
    checker.allow(sweep.items);
    require(function.parameters.empty() && !function.native && !function.latent,
            "a snippet takes nothing, has code and never waits");
    require(function.kind != Function::Kind::Script, "a snippet is no script");
    if (function.result != kVoid) checker.valueType(function.result);
    if (function.owner) checker.classOf(function.owner);
    checkBody(checker, function, &snippet);
  });
}

}  // namespace fabula
