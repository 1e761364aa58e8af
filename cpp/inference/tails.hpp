// How far a few extreme scores decide a coefficient of the form 1 - disagreement / spread, where
// both are sums of squares. A sample in which they do has probably missed larger ones.
#pragma once

#include "data/dataset.hpp"

namespace coincide {

// Over the items or clusters, of an amount that is not negative.
struct PowerSums {
  double first = 0, second = 0, third = 0;

  void add(double amount, double weight);
};

// The share of each sum that its leading unit holds, beyond what normal scores would give it.
struct Tails {
  double spread = 0, disagreement = 0;
};

// `sizes` are of the units' numbers of labels.
Tails tails_of(const PowerSums& spread, const PowerSums& disagreement, const PowerSums& sizes);
Tails tails_of(const Dataset& data, std::span<const double> scores);

}  // namespace coincide
