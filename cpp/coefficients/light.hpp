// Light (1971): the mean of Cohen's kappa over the pairs of raters. With gaps, over the pairs that
// share items and whose kappa is defined.
#pragma once

#include "coefficients/statistic.hpp"
#include "distances/distance.hpp"

namespace coincide {

Definition light_kappa(SharedDistance distance, size_t n_raters);

struct PairCounts {
  size_t n_overlapping = 0, n_defined = 0;
  size_t n_thin = 0;  // that share fewer than `enough` items
};
PairCounts count_pairs(SharedDistance distance, Sums sums, double enough);

}  // namespace coincide
