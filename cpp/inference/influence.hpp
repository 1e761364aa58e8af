// How much each row moves a coefficient, to first order and by leaving it out.
#pragma once

#include "coefficients/fit.hpp"

namespace coincide {

enum class Linearisation { exact, published };

// The change in the value per extra copy of each row; NaN for the rows left out.
Buffer<double> influences(const Statistic& statistic, Sums sums,
                          Linearisation linearisation = Linearisation::exact);

// The value less the value without one copy of each row; NaN for the rows left out and where the
// rest is undefined.
Buffer<double> jackknife(const Statistic& statistic, Sums sums);

// Weighted sums of powers of the deviations from the mean, over the rows that are not NaN.
struct Moments {
  double n = 0, mean = 0, squares = 0, cubes = 0, fourths = 0;
};
Moments central_moments(const Statistic& statistic, std::span<const double> per_row);

// Of the influences of the fit's items, or of its clusters. A condensed tally gives no fourths.
Moments influence_moments(const Fit& fit, Linearisation linearisation);

// The acceleration of a BCa interval (Efron 1987): from the jackknife, or from the influences'
// `moments` where a jackknife would be slow or is undefined.
double acceleration(const Statistic& statistic, Sums sums, Moments moments);

}  // namespace coincide
