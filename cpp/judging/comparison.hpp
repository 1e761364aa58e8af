// A judge beside the humans. A row is the profile of an item's human labels, followed by the
// judge's label, if it counts, under its code plus the number of categories.
#pragma once

#include "coefficients/statistic.hpp"
#include "distances/distance.hpp"

namespace coincide {

enum class Side {
  judge,      // against a random human, on the items with the judge's label and a human's
  humans,     // two different ones, on the items with two human labels
  difference  // the first less the second, on the items that both can use
};

Binder<LabelCount> judge_comparison(SharedDistance distance, Side side, bool chance_corrected);

}  // namespace coincide
