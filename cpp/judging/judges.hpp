#pragma once

#include "data/dataset.hpp"
#include "distances/distance.hpp"
#include "judging/measure.hpp"

namespace coincide {

// For each judge six figures: the three Sides raw, then the three corrected for chance. Every
// other rater is a human. Labels whose code is marked in `excluded` do not count.
Buffer<Measured> compare_judges(const Dataset& data, std::span<const RaterId> judges,
                                std::span<const bool> excluded, const SharedDistance& distance);

}  // namespace coincide
