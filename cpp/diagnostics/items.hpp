// What can be said of an item from its profile.
#pragma once

#include "data/dataset.hpp"
#include "distances/distance.hpp"

namespace coincide {

struct Vote {
  std::int64_t n_items;  // that have this profile
  std::int64_t n_labels, n_distinct;
  std::int64_t votes;  // for the most frequent label
  double entropy;      // in bits
  Code winner;         // kMissing for a tie
};
Buffer<Vote> count_votes(const Profiles& profiles);

// One less the mean distance between two labels, as a share of the largest; NaN for one label.
Buffer<double> agreement_within(const Profiles& profiles, const Distance& distance);

// How often each of the items got the code beside it.
Buffer<std::int64_t> votes_for(const Dataset& data, std::span<const ItemId> items,
                               std::span<const Code> codes);

}  // namespace coincide
