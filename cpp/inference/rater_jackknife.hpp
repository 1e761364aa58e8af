// A coefficient without each rater in turn, for all of them in one pass over the labels.
#pragma once

#include "coefficients/fit.hpp"

namespace coincide {

// The exact value without each rater id's labels; NaN where the rest is undefined. Beyond the
// pass it costs one evaluation a rater.
Buffer<double> values_without_raters(const Fit& fit);

// False if the coefficient needs rater identity and the data is too large for rater_variance.
bool affords_rater_variance(const Fit& fit);

// The jackknife variance over raters, in two parts.
struct RaterVariance {
  double shared;  // from labels one at a time, which the variance over items holds as well
  double extra;   // from the covariance of one rater's labels on different items or clusters
  double degrees_of_freedom;
  double skewness;  // of the raters' summed effects on the value
};
RaterVariance rater_variance(const Fit& fit);

}  // namespace coincide
