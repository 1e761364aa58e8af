#pragma once

#include "coefficients/statistic.hpp"

namespace coincide {

// A statistic's value, with what an interval for it needs.
struct Measured {
  double value = kUndefined, expected = kUndefined;
  double n_items = 0;
  double n_units = 0;        // clusters, or items; fewer if they differ in size (Kish 1965)
  double variance = 0;       // over those units, before any correction for their number
  double item_variance = 0;  // the same if the items were independent
};

// `clusters` is null if the items are independent.
Measured measure(const SharedStatistic& items, const SharedRows<LabelCount>& clusters);

}  // namespace coincide
