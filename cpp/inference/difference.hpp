// The difference of two coefficients.
#pragma once

#include "inference/intervals.hpp"

namespace coincide {

struct DifferenceTest {
  Interval interval;
  double pvalue;  // of no difference; under 1 - level just when the interval leaves out 0
};

// Each item id of a fit has a unit, a number below n_units. Items of either fit that share a unit
// are resampled together.
struct Pairing {
  std::span<const Code> units_a, units_b;
  size_t n_units;
};

// Both are of a - b.
DifferenceTest compare_paired(const Intervals& a, const Intervals& b, Pairing pairing,
                              double level);
DifferenceTest compare_independent(const Intervals& a, const Intervals& b, double level);

}  // namespace coincide
