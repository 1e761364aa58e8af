#pragma once

#include "data/dataset.hpp"
#include "judging/measure.hpp"

namespace coincide {

struct PositionBias {            // by rater id
  Buffer<Measured> first_share;  // of the showings that were not ties, which are its items
  Buffer<Count> n_swap_tests, n_flips;
};

// `choices` as in preferences.hpp.
PositionBias position_bias(const Dataset& data, std::span<const std::uint8_t> choices);

}  // namespace coincide
