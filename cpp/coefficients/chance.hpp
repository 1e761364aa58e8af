// What the raters' shares of the categories imply by themselves.
#pragma once

#include "coefficients/statistic.hpp"
#include "distances/distance.hpp"

namespace coincide {

// Variances of kappa if all labels are independent. NaN where the formula does not apply, or would
// have to visit every pair of more than kMaxPairwiseCategories labels.
double cohen_null_variance(const Distance& distance, Sums cohen_sums);
double fleiss_null_variance(const Distance& distance, const Profiles& profiles);

// Byrt, Bishop and Carlin's (1993) indices, without sign, and Cohen's (1960) largest kappa.
struct MarginIndices {
  double prevalence, bias, maximum_kappa;
};
MarginIndices margin_indices(Sums cohen_sums);

// For each category, its labels on items that have two or more, and how many of them another
// label of the item, drawn at random, would repeat.
struct Repeats {
  Buffer<double> labels, repeated;
};
Repeats count_repeats(const Profiles& profiles, size_t n_categories);

}  // namespace coincide
