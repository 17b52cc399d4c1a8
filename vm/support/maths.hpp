#pragma once

namespace fabula {

/// Within an ulp of the true value, and the same bits on every CPU, which the system's are not. NaN for an angle that
/// isn't finite.
double sine(double radians);
double cosine(double radians);
double tangent(double radians);

/// Likewise, and exact wherever the true value is a double. NaN where there is none.
double exponential(double x);
double logarithm(double x);
double power(double base, double exponent);
/// From -pi to pi. A zero's sign doesn't count, since scripts can't see it.
double arcTangent(double y, double x);

}  // namespace fabula
