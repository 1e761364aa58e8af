// How far a few extreme scores decide a coefficient of the form 1 - disagreement / spread, where
// both are sums of squares. A sample in which they do has probably missed larger ones.
#pragma once

#include "data/dataset.hpp"

namespace coincide {

// The share of each sum that its leading unit holds, beyond what normal scores would give it.
struct Tails {
  double spread = 0, disagreement = 0;
};

Tails tails_of(const ScoreMoments& moments);
Tails tails_of(const Dataset& data, std::span<const double> scores);

}  // namespace coincide
