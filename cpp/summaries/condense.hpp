// Making, adding and storing the moments of continuous scores.
#pragma once

#include "data/dataset.hpp"

namespace coincide {

ScoreMoments condense(const Dataset& data, std::span<const double> scores);
ScoreMoments add_moments(std::span<const ScoreMoments> parts);

// The products for i <= j <= k, in that order.
Buffer<double> pack_products(const ScoreMoments& moments);
void unpack_products(std::span<const double> packed, ScoreMoments& moments);

}  // namespace coincide
