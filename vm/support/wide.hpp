#pragma once

/// Numbers with twice a double's precision, from only the operations that IEEE 754 rounds exactly.
namespace fabula {

/// The sum of the two.
struct Wide {
  double high = 0;
  double low = 0;
};

inline constexpr Wide kHalfPi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
inline constexpr Wide kSixth{0x1.5555555555555p-3, 0x1.5555555555555p-57};

inline Wide exactSum(double a, double b) {
  const double sum = a + b;
  const double bRounded = sum - a;
  return {sum, (a - (sum - bRounded)) + (b - bRounded)};
}

/// Dekker's product, from halves of 26 bits.
inline Wide exactProduct(double a, double b) {
  const auto halves = [](double x) {
    const double shifted = x * 0x1.0000002p27;
    const double high = shifted - (shifted - x);
    return Wide{high, x - high};
  };
  const Wide x = halves(a);
  const Wide y = halves(b);
  const double product = a * b;
  return {product, ((x.high * y.high - product) + x.high * y.low + x.low * y.high) + x.low * y.low};
}

inline Wide operator-(Wide a) { return {-a.high, -a.low}; }
inline Wide operator+(Wide a, Wide b) {
  const Wide sum = exactSum(a.high, b.high);
  return exactSum(sum.high, sum.low + (a.low + b.low));
}
inline Wide operator-(Wide a, Wide b) { return a + -b; }
inline Wide operator*(Wide a, Wide b) {
  const Wide product = exactProduct(a.high, b.high);
  return {product.high, product.low + (a.high * b.low + a.low * b.high)};
}
inline Wide operator/(Wide a, Wide b) {
  const double first = a.high / b.high;
  return exactSum(first, (a - b * Wide{first}).high / b.high);
}

}  // namespace fabula
