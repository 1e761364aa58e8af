#pragma once

#include <cmath>
#include <numbers>

namespace coincide {

// The normal deviate with the same upper tail as z has in a gamma distribution of this skewness,
// by Wilson and Hilferty's (1931) cube root. Sums of rare mistakes are skewed, and a normal tail
// would make a few of them look like strong evidence.
inline double without_skew(double z, double skewness) {
  if (!(skewness > 1e-6 && z > 0)) return z;
  return std::fmin(z, 6 / skewness * (std::cbrt(1 + skewness * z / 2) - 1) + skewness / 6);
}

inline double upper_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

}  // namespace coincide
