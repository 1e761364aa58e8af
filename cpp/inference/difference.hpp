// The difference of two coefficients measured on shared items.
#pragma once

#include "inference/confidence.hpp"

namespace coincide {

// The curve of a - b. `units_a` and `units_b` give each item id of a fit its unit, a number below
// n_units: items of either fit that share a unit are resampled together.
ConfidenceCurve paired_curve(const Fit& a, std::span<const Code> units_a, const Fit& b,
                             std::span<const Code> units_b, size_t n_units, Range range = {-2, 2});

}  // namespace coincide
