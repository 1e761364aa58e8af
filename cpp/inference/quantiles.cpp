#include "inference/quantiles.hpp"

#include <cmath>
#include <numbers>

namespace coincide {
namespace {

// log(Gamma(a + 1/2) / Gamma(a)), by Stirling's series after raising a. std::lgamma writes to a
// global, and the difference of two would cancel.
double log_gamma_ratio(double a) {
  double factor = 1;
  for (; a < 20; ++a) factor *= a / (a + 0.5);
  const double r = 1 / (a * a);
  return std::log(factor * std::sqrt(a)) -
         (1.0 / 8 - r * (1.0 / 192 - r * (1.0 / 640 - r * 17 / 14336))) / a;
}

// The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method.
double beta_fraction(double x, double a, double b) {
  double value = 1, above = 1, below = 0;
  for (int i = 1; i < 2000; ++i) {
    const double m = i / 2;
    const double term = x * (i % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / (a + i - 1) / (a + i);
    below = 1 / (1 + term * below);
    above = 1 + term / above;
    value *= above * below;
    if (i % 2 && std::abs(above * below - 1) < 1e-15) break;
  }
  return 1 / value;
}

}  // namespace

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

// Newton's method on the logarithms of the tail and of t, in which the tail is concave.
double student_deviate(double tail, double degrees_of_freedom) {
  const double n = degrees_of_freedom, z = normal_deviate(tail);
  if (!(z > 0)) return 0;
  if (n > 1e5)
    return z + z * (z * z + 1) / (4 * n) + z * ((5 * z * z + 16) * z * z + 3) / (96 * n * n);
  const double log_peak = log_gamma_ratio(n / 2) - std::log(n * std::numbers::pi) / 2;
  double t = z;
  for (int step = 0; step < 50; ++step) {
    const double slope = t * std::exp(log_peak - (n + 1) / 2 * std::log1p(t * t / n));
    const double beyond = t * t > 3 ? slope / n * beta_fraction(n / (n + t * t), n / 2, 0.5)
                                    : 0.5 - slope * beta_fraction(t * t / (n + t * t), 0.5, n / 2);
    const double change = std::log(beyond / tail) * beyond / slope;
    t *= std::exp(change);
    if (std::abs(change) < 1e-10) break;
  }
  return t;
}

double student_ratio(double z, double degrees_of_freedom) {
  const double n = degrees_of_freedom, factor = (8 * n + 3) / (8 * n + 1);
  const double exponent = factor * factor * z * z / n;
  return exponent > 0 ? factor * std::sqrt(std::expm1(exponent) / exponent) : factor;
}

}  // namespace coincide
