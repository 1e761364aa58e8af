#include "inference/random.hpp"

#include <cmath>

namespace coincide {
namespace {

// Walks up the distribution function from 0.
double by_inversion(Random& random, double n, double p) {
  const double odds = p / (1 - p), none = std::exp(n * std::log1p(-p));
  for (;;) {
    double left = random.uniform(), mass = none;
    for (double k = 0; k <= n && mass > 0; ++k) {
      if (left <= mass) return k;
      left -= mass;
      mass *= odds * (n - k) / (k + 1);
    }
  }
}

// log(k!) less Stirling's approximation log(sqrt(2 pi)) + (k + 1/2) log(k + 1) - (k + 1).
double stirling_error(double k) {
  if (k < 15) {
    double factorial = 1;
    for (double i = 2; i <= k; ++i) factorial *= i;
    return std::log(factorial) - (0.9189385332046728 + (k + 0.5) * std::log(k + 1) - (k + 1));
  }
  const double inverse = 1 / (k + 1), square = inverse * inverse;
  return (1.0 / 12 - (1.0 / 360 - (1.0 / 1260 - square / 1680) * square) * square) * inverse;
}

// log(f(k) / f(mode)) for the binomial mass f, arranged to keep its digits when n is huge.
double log_mass_ratio(double n, double odds, double mode, double k) {
  return (mode + 0.5) * std::log1p((mode - k) / (k + 1)) +
         (n - mode + 0.5) * std::log1p((k - mode) / (n - k + 1)) +
         (k - mode) * std::log(odds * (n - k + 1) / (k + 1)) + stirling_error(mode) +
         stirling_error(n - mode) - stirling_error(k) - stirling_error(n - k);
}

// Hoermann (1993), "The generation of binomial random variates": transformed rejection with
// squeezes, for n p >= 10 and p <= 1/2.
double by_rejection(Random& random, double n, double p) {
  const double variance = n * p * (1 - p), deviation = std::sqrt(variance);
  const double b = 1.15 + 2.53 * deviation, a = -0.0873 + 0.0248 * b + 0.01 * p;
  const double sure = 0.92 - 4.2 / b;
  for (;;) {
    const double u = random.uniform() - 0.5, v = random.uniform(), edge = 0.5 - std::abs(u);
    const double x = (2 * a / edge + b) * u + n * p + 0.5;
    if (!(x >= 0 && x < n + 1)) continue;
    const auto k = static_cast<double>(static_cast<std::int64_t>(x));
    if (edge >= 0.07 && v <= sure) return k;

    const auto mode = static_cast<double>(static_cast<std::int64_t>((n + 1) * p));
    const double height = std::log(v * (2.83 + 5.1 / b) * deviation / (a / (edge * edge) + b));
    const double gap = std::abs(k - mode);
    if (gap > 15 && gap < variance / 2 - 1) {  // the normal density is within `slack` of the truth
      const double slack = gap / variance * (((gap / 3 + 0.625) * gap + 1.0 / 6) / variance + 0.5);
      const double normal = -gap * gap / (2 * variance);
      if (height < normal - slack) return k;
      if (height > normal + slack) continue;
    }
    if (height <= log_mass_ratio(n, p / (1 - p), mode, k)) return k;
  }
}

}  // namespace

Count binomial(Random& random, Count n, double p) {
  if (p > 0.5) return n - binomial(random, n, 1 - p);
  if (n == 0 || !(p > 0)) return 0;
  const auto trials = static_cast<double>(n);
  return static_cast<Count>(trials * p < 10 ? by_inversion(random, trials, p)
                                            : by_rejection(random, trials, p));
}

}  // namespace coincide
