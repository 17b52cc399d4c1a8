#include "vm/text/pattern.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "vm/support/text.hpp"
#include "vm/support/value.hpp"

namespace fabula {
namespace {

using Parts = std::span<const PatternPart>;

std::string textOfFiller(const Filler& filler) {
  if (filler.kind == Filler::Kind::Text) return std::string(filler.text);
  return filler.kind == Filler::Kind::Int ? std::to_string(filler.integer) : formatReal(filler.real);
}

std::string digitsOf(const Filler& filler) {
  return filler.kind == Filler::Kind::Real ? plainDigits(filler.real) : textOfFiller(filler);
}

/// It rounds the digits that an author would see, as ICU does: 2.675 is a half, although no real is exactly that.
std::string rounded(std::string digits, std::size_t least, std::size_t most) {
  const bool negative = digits.starts_with('-');
  digits.replace(0, negative ? 1 : 0, 1, '0');  // Room for a carry.
  std::size_t whole = digits.find('.');
  if (whole == std::string::npos) whole = digits.size();
  digits.erase(whole, 1);
  const std::size_t kept = whole + most;
  if (digits.size() > kept && digits[kept] >= '5') {
    const bool half = digits[kept] == '5' && digits.find_first_not_of('0', kept + 1) == std::string::npos;
    if (!half || (digits[kept - 1] - '0') % 2 == 1) {
      std::size_t at = kept - 1;
      for (; digits[at] == '9'; --at) digits[at] = '0';
      ++digits[at];
    }
  }
  digits.resize(kept, '0');
  while (digits.size() > whole + least && digits.back() == '0') digits.pop_back();
  const std::size_t first = digits.find_first_not_of('0');
  if (digits.size() > whole) digits.insert(whole, 1, '.');
  digits.erase(0, std::min(first, whole - 1));
  return negative && first != std::string::npos ? '-' + digits : digits;
}

class Renderer {
 public:
  Renderer(const Rendering& how, std::string& out) : how_(how), out_(out) {}

  void whole(Parts pattern) {
    if (how_.pseudo) out_ += '[';
    parts(pattern, {}, 0);
    if (!how_.pseudo) return;
    out_ += ' ';
    out_.append((letters_ * 2 + 4) / 5, '~');
    out_ += ']';
  }

 private:
  /// Takes the first part off, and gives those inside it.
  static Parts takeFirst(Parts& list) {
    const Parts inside = list.subspan(1, std::min<std::size_t>(list[0].size, list.size() - 1));
    list = list.subspan(1 + inside.size());
    return inside;
  }

  void parts(Parts list, const Filler& count, u32 depth) {
    while (!list.empty() && depth <= kDeepestPattern && out_.size() <= how_.limit) {
      const PatternPart& part = list[0];
      const Parts inside = takeFirst(list);
      const Filler value = part.placeholder < how_.fillers.size() ? how_.fillers[part.placeholder] : Filler();
      switch (part.kind) {
        using enum PatternPart::Kind;
        case Text: how_.pseudo ? accent(part.text) : void(out_ += part.text); break;
        case Value: value.kind == Filler::Kind::Text ? out_ += value.text : out_ += textOfFiller(value); break;
        case Number: number(part, value); break;
        case Count: withDecimalSign(textOfFiller(count)); break;
        case Select: parts(branch(inside, {textOfFiller(value), "other", "other"}), count, depth + 1); break;
        case Plural:
        case Ordinal: plural(part, value, inside, depth); break;
        default: break;
      }
    }
  }

  /// That of the first key that has one.
  static Parts branch(Parts branches, const std::array<std::string_view, 3>& keys) {
    for (const std::string_view key : keys) {
      for (Parts left = branches; !left.empty();) {
        const bool fits = left[0].text == key;
        const Parts inside = takeFirst(left);
        if (fits) return inside;
      }
    }
    return {};
  }

  void plural(const PatternPart& part, const Filler& value, Parts branches, u32 depth) {
    Filler count = value;
    count.real -= part.offset;
    if (count.integer >= std::numeric_limits<i64>::min() + part.offset) count.integer -= part.offset;
    const Counting counting = part.kind == PatternPart::Kind::Plural ? Counting::Cardinal : Counting::Ordinal;
    parts(branch(branches, {'=' + digitsOf(value), how_.locale.category(counting, digitsOf(count)), "other"}), count,
          depth + 1);
  }

  void number(const PatternPart& part, const Filler& value) {
    const bool finite = value.kind != Filler::Kind::Text && std::isfinite(value.real);
    withDecimalSign(finite ? rounded(digitsOf(value), part.leastDecimals, part.mostDecimals) : textOfFiller(value));
  }

  void withDecimalSign(std::string number) {
    if (const std::size_t point = number.find('.'); point != std::string::npos)
      number.replace(point, 1, how_.locale.decimalSign);
    out_ += number;
  }

  void accent(std::string_view text) {
    constexpr std::string_view kPlain = "aceginorsuyzACEGINORSUYZ", kAccented = "áçéğîñöŕšüýžÅÇÉĞÎÑÖŔŠÜÝŽ";
    static_assert(kAccented.size() == 2 * kPlain.size());
    letters_ += countCodePoints(text);
    for (const char& letter : text) {
      const std::size_t at = kPlain.find(letter);
      out_ += at == std::string_view::npos ? std::string_view(&letter, 1) : kAccented.substr(2 * at, 2);
    }
  }

  const Rendering& how_;
  std::string& out_;
  std::size_t letters_ = 0;
};

}  // namespace

void render(const Pattern& pattern, const Rendering& how, std::string& out) { Renderer(how, out).whole(pattern); }

std::string plainDigits(double number) {
  std::string digits = formatReal(number);
  const std::size_t mark = digits.find('e');
  if (mark == std::string::npos) return digits;
  const int exponent = std::atoi(digits.c_str() + mark + 1);
  digits.resize(mark);
  std::erase_if(digits, [](char letter) { return letter == '.' || letter == '-'; });
  if (exponent < 0) {
    digits.insert(0, "0." + std::string(static_cast<std::size_t>(-exponent - 1), '0'));
  } else {
    digits.resize(static_cast<std::size_t>(exponent) + 1, '0');
  }
  return number < 0 ? '-' + digits : digits;
}

}  // namespace fabula
