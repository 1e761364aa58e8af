#include "data/score_moments.hpp"

#include <cmath>
#include <numeric>

namespace coincide {

double ScoreMoments::unit() const {
  int exponent;
  std::frexp(high - low, &exponent);
  return std::ldexp(1, exponent);
}

Features ScoreMoments::scales() const {
  Features factors;
  factors.fill(1);
  factors[Feature::sum] = factors[Feature::single_sum] = unit();
  for (const size_t square :
       {Feature::between, Feature::within, Feature::variance, Feature::single_square}) {
    factors[square] = unit() * unit();
  }
  return factors;
}

Features ScoreMoments::totals() const {
  Features sums = scales();
  for (size_t i = 0; i < sums.size(); ++i) sums[i] *= products[Feature::unit][Feature::unit][i];
  return sums;
}

PowerSums ScoreMoments::power_sums(Features slopes) const {
  const Features factors = scales();
  for (size_t i = 0; i < slopes.size(); ++i) slopes[i] *= factors[i];
  const auto along = [&](const Features& f) {
    return std::inner_product(f.begin(), f.end(), slopes.begin(), 0.0);
  };
  Features twice;
  for (size_t i = 0; i < twice.size(); ++i) {
    Features once;
    for (size_t j = 0; j < once.size(); ++j) once[j] = along(products[i][j]);
    twice[i] = along(once);
  }
  return {along(products[Feature::unit][Feature::unit]), twice[Feature::unit], along(twice)};
}

}  // namespace coincide
