// Labels of one cluster go right or wrong together, so they are less evidence than as many
// independent ones. A series is one rater's compared labels, or those of the whole pool.
#pragma once

#include "diagnostics/comparisons.hpp"

namespace coincide {

// A window's labels, and the ordered pairs in one cluster that they form with the labels of the
// same window (themselves too), of earlier ones, and of all.
struct ClusterPairs {
  Code window;
  double n, same, earlier, all;
};

struct Clustering {
  // Of the distances of two labels in one series and cluster, from an analysis of variance within
  // the series. It is 1 if no series has a second cluster to judge by.
  double correlation = 0;
  std::vector<std::vector<ClusterPairs>> series;  // the windows that have a comparison, in order

  // By what factor clusters widen the variance of a weighted sum of labels (Kish 1965), given the
  // sums of the squared weights of its clusters and of its labels.
  double design_effect(double clusters, double labels) const {
    return std::max(1.0, 1 + correlation * (clusters / labels - 1));
  }
};

// `windows` has a code for each label, and those from `n_windows` up are left out. Without any, all
// labels are in one. The data must name each item's cluster.
Clustering clustering(const Comparisons& comparisons, bool per_rater,
                      std::span<const Code> windows = {}, size_t n_windows = 1);

// For each rater id, that of the mean of their labels.
Buffer<double> design_effects(const Comparisons& comparisons);

}  // namespace coincide
