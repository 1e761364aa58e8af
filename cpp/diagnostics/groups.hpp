// One coefficient for each group of items.
#pragma once

#include "diagnostics/comparisons.hpp"
#include "inference/intervals.hpp"

namespace coincide {

struct GroupEstimate {
  std::int64_t n_items, n_labels;  // that went into the value
  double value, low, high;
  bool has_labels;
};

// Each is what the definition and the default interval give on the group's items alone.
Buffer<GroupEstimate> estimate_groups(const Fit& whole, const Traits& traits,
                                      std::span<const Code> group_of_item, size_t n_groups,
                                      double confidence_level);

// One row a group, of the codes that it uses and on how many items.
Profiles codes_by_group(const Dataset& data, std::span<const Code> group_of_item, size_t n_groups);

// For each rater id, the mean distance from a label of theirs to the reference of another of their
// labels in the same group; NaN if no group has two.
Buffer<double> chance_within_groups(const Comparisons& comparisons,
                                    std::span<const Code> group_of_item, size_t n_groups);

// The same labels with each group's raters numbered from 0, in the order of their ids. Sums that
// are kept by rater then grow with a group's raters and not with everyone's.
std::shared_ptr<Dataset> with_raters_by_group(const Dataset& data,
                                              std::span<const Code> group_of_item, size_t n_groups);

}  // namespace coincide
