// The disagreement expected by chance within groups. In one group it is the mean distance
//
//   B = sum over items of cross / sum over items of pairs
//
// where an item's `pairs` are those of its labels with the labels of the group's other items, and
// `cross` sums their distances. Leaving out the pairs within an item makes B unbiased however small
// the group is. An item's term is its jackknife pseudo-value of B (Arvesen 1969), so the terms add
// up to the exact value, and resampling them gives its variance.
#pragma once

#include <optional>

#include "distances/distance.hpp"

namespace coincide {

struct Vote {
  RaterId rater;
  Code code;
  double mass;
  Offset row = 0;  // set by chance_terms
};

struct Ballots {
  const Grouping& grouping;
  std::span<const Count> weights;
  // Appends a row's labels and returns its weight in the mean over items; 0 leaves it out.
  std::function<double(size_t row, Buffer<Vote>& out)> read;
  size_t n_raters = 0;             // unless 0, only labels of different raters are paired
  std::optional<RaterId> first{};  // of two raters, the one in an asymmetric matrix's rows
};

struct ChanceTerm {
  double weight = 0;   // 0 if the row is left out, or its group has no other item
  double chance = 0;   // a group's add up to B times its total weight
  double n_items = 0;  // in its group
};

Buffer<ChanceTerm> chance_terms(const Ballots& ballots, const Distance& distance);

// Profiles with at least `min_labels`. Each label counts as 1, or else each item does.
Ballots ballots_of(const Profiles& profiles, Count min_labels, bool by_label);

}  // namespace coincide
