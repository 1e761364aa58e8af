// What is left of continuous scores in bounded space. Interval alpha and the one-way ICC add terms
// that are linear in a few features of an item. So the features' totals give their values, and the
// totals of the features' products give the variance and skewness of any influence function.
#pragma once

#include "data/rows.hpp"

namespace coincide {

// For an item with m scores whose deviations from some origin sum to S, and whose squared
// deviations from their own mean sum to W. A cluster's features are the sums of its items', except
// the first two. Stored tallies depend on this order.
struct Feature {
  enum : size_t {
    unit,           // 1
    paired_unit,    // 1 if m > 1; for a cluster, if that holds for any item
    item,           // 1       these seven are 0 unless m > 1
    size,           // m
    squared_size,   // m^2
    sum,            // S
    between,        // S^2 / m
    within,         // W
    variance,       // W / (m - 1)
    single,         // 1       these three are 0 unless m = 1
    single_sum,     // S
    single_square,  // S^2
    count
  };
};

// The weighted sums of f[i] f[j] f[k] for i <= j <= k, in that order, over the items or else their
// clusters. Since f[0] is 1, they include the totals and the products of two.
Buffer<double> feature_products(const Profiles& profiles, const Profiles* clusters,
                                std::span<const double> deviations);

}  // namespace coincide
