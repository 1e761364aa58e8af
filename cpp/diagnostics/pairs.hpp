#pragma once

#include "data/dataset.hpp"
#include "distances/distance.hpp"

namespace coincide {

inline constexpr size_t kMaxRaterPairs = 50'000'000;

struct PairAgreement {
  RaterId first, second;
  std::int64_t n_items;
  double agreement, kappa;
};

// Cohen's kappa for each two raters who share at least `min_overlap` items, in order of their ids.
Buffer<PairAgreement> pair_agreement(const Dataset& data, const Distance& distance,
                                     size_t min_overlap);

}  // namespace coincide
