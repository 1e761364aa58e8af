// Cohen's expected disagreement when each label is set only against references of its own group.
#pragma once

#include "diagnostics/crosstab.hpp"

namespace coincide {

// Without the pairs of a label and its own reference, which would bias a small group. Not for n
// = 1.
inline double between_items(Disagreement part) {
  return (part.n * part.expected - part.observed) / (part.n - 1);
}

// Those pairs put back, as the share of all pairs that they have without groups.
inline double with_own_pairs(double chance, double observed, double n) {
  return chance + (observed - chance) / n;
}

class GroupCrosstab {
 public:
  explicit GroupCrosstab(const Comparisons& comparisons)
      : comparisons_(comparisons), crosstab_(*comparisons.distance, comparisons.mirror) {}

  // The labels of the next call.
  Buffer<Code> cells;

  // A label that is alone in its group is set against the group's other items.
  Disagreement within_groups(Disagreement pooled);

 private:
  const Comparisons& comparisons_;
  Crosstab crosstab_;
};

}  // namespace coincide
