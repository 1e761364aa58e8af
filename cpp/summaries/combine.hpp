// Tallies: data sets that hold only merged profiles, and so can be stored and added.
#pragma once

#include "data/dataset.hpp"

namespace coincide {

// The profiles of some items, and their clusters or null.
struct Shard {
  SharedRows<LabelCount> profiles, clusters;
  std::span<const Code> new_codes;  // each category's code in the sum, no two the same
  std::span<const Code> groups{},
      new_groups{};  // of each profile; and each group's code in the sum
};

// The profiles and clusters of all the shards' items, in the order that one pass over them gives.
std::shared_ptr<Dataset> combine(std::span<const Shard> shards, size_t n_categories,
                                 size_t n_groups);

}  // namespace coincide
