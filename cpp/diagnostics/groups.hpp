// One coefficient for each group of items.
#pragma once

#include "inference/intervals.hpp"

namespace coincide {

struct GroupEstimate {
  std::int64_t n_items, n_labels;  // that went into the value
  double value, low, high;
  bool has_labels;
};

// Each is what the definition and the default interval give on the group's items alone.
Buffer<GroupEstimate> estimate_groups(const Fit& whole, const Traits& traits,
                                      double confidence_level);

// A group's items on a scale of the labels that they have.
struct OwnScale {
  std::shared_ptr<Dataset> data;  // null if the group has no labels
  Buffer<Code> codes;             // of those labels in the whole
};
std::vector<OwnScale> on_own_scales(const Dataset& data);

// One row a group, of the codes that it uses and on how many items; its weight is its items.
Profiles codes_by_group(const Dataset& data);

// The same labels with each group's raters numbered from 0, in the order of their ids. Sums that
// are kept by rater then grow with a group's raters and not with everyone's.
std::shared_ptr<Dataset> with_raters_by_group(const Dataset& data);

}  // namespace coincide
