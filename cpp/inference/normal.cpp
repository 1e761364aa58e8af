#include "inference/normal.hpp"

#include <cmath>
#include <numbers>

namespace coincide {

// Newton's method on the logarithm of the tail, which is concave, from a start beyond the root.
double normal_deviate(double tail) {
  if (tail > 0.5) return -normal_deviate(1 - tail);
  double z = std::sqrt(-2 * std::log(2 * tail));
  for (int step = 0; step < 6; ++step) {
    const double beyond = std::erfc(z / std::numbers::sqrt2) / 2;
    const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
    z += std::log(beyond / tail) * beyond / density;
  }
  return z;
}

double student_ratio(double z, double degrees_of_freedom) {
  const double n = degrees_of_freedom, factor = (8 * n + 3) / (8 * n + 1);
  const double exponent = factor * factor * z * z / n;
  return exponent > 0 ? factor * std::sqrt(std::expm1(exponent) / exponent) : factor;
}

}  // namespace coincide
