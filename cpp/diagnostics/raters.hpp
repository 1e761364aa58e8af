#pragma once

#include "diagnostics/crosstab.hpp"

namespace coincide {

struct RaterAgreement {
  double n, observed, expected;  // as in Disagreement
  double variance;               // of Crosstab::residual; only against gold
  double score_bias;             // NaN without scores
  double favourite_share, favourite_share_in_references;
  Code favourite;
};

// One for each rater id. `scores` are by code, or empty.
Buffer<RaterAgreement> rater_agreement(const Comparisons& comparisons,
                                       std::span<const double> scores);

// The variance and skewness of Crosstab::residual over all labels: how much one label of a rater
// who is like the rest varies. The skewness is that of the upper side alone: with a rare label,
// large residuals of both signs would cancel and hide a long tail.
std::pair<double, double> pooled_residuals(const Comparisons& comparisons);

// For each wanted rater, the mean over their items of the co-raters' mean value. NaN values are
// passed over.
Buffer<double> co_rater_means(const Dataset& data, std::span<const double> values,
                              std::span<const bool> wanted);

}  // namespace coincide
