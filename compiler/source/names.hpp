#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace fabula {

bool isAscii(std::string_view text);
/// Unicode's NFC, the form in which names are compared.
std::string normalize(std::string_view name);
/// The same for any two names that differ only in letter case or normalisation.
std::string foldCase(std::string_view name);
bool equalIgnoringCase(std::string_view a, std::string_view b);
/// The author's text in single quotes, fit for a message: clipped if long, with control characters escaped.
std::string quoted(std::string_view text);
// Without these, argument-dependent lookup would prefer std::quoted.
inline std::string quoted(const std::string& text) { return quoted(std::string_view(text)); }
inline std::string quoted(std::string& text) { return quoted(std::string_view(text)); }
inline std::string quoted(const char* text) { return quoted(std::string_view(text)); }

/// Finds, among the names shown to it, the one that a misspelt name most likely meant. The first wins a tie.
class NearestName {
 public:
  explicit NearestName(std::string_view written);

  void consider(std::string_view candidate);
  template <class Names>
  NearestName& among(const Names& names) {
    for (const auto& name : names) consider(name);
    return *this;
  }
  /// Empty if none is near enough.
  const std::string& best() const { return best_; }
  /// "did you mean 'NAME'?" after `lead`, or else `otherwise`.
  std::string question(const std::string& lead = {}, const std::string& otherwise = {}) const {
    return best_.empty() ? otherwise : lead + "did you mean " + quoted(best_) + '?';
  }

 private:
  std::string written_;
  std::u32string folded_;
  std::string best_;
  std::size_t bound_;
};

}  // namespace fabula
