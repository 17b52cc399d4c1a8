#pragma once

namespace fabula {

/// Within an ulp of the true value, and the same bits on every CPU, which the system's are not. NaN for an angle that
/// isn't finite.
double sine(double radians);
double cosine(double radians);

}  // namespace fabula
