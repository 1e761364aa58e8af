// What is left of continuous scores in bounded space. Interval alpha and the one-way ICC add terms
// that are linear in a few features of an item. So the features' totals give their values, and the
// totals of the features' products give the variance and skewness of any influence function.
#pragma once

#include <array>

#include "platform/types.hpp"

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

using Features = std::array<double, Feature::count>;

// Of some amount, over the items or clusters.
struct PowerSums {
  double first = 0, second = 0, third = 0;

  void add(double amount, double weight) {
    first += weight * amount;
    second += weight * amount * amount;
    third += weight * amount * amount * amount;
  }
};

// The sums of f[i] f[j] f[k] over the items or else their clusters, for scores taken as
// (score - origin) / unit(). Since f[0] is 1, they include the totals and the products of two.
struct ScoreMoments {
  double origin, low, high;
  bool clustered;
  std::array<std::array<Features, Feature::count>, Feature::count> products{};

  // A power of two near the scores' span, so that their sixth powers stay in range.
  double unit() const;
  // The factors that take the features to the scale of the scores.
  Features scales() const;

  // These two are on the scale of the scores. The amount is slopes . f.
  Features totals() const;
  PowerSums power_sums(Features slopes) const;
};

}  // namespace coincide
