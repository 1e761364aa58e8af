#pragma once

#include "coefficients/statistic.hpp"

namespace coincide {

// The value on each of n_replicates resamples of the statistic's weighted rows, NaN where it is
// undefined. The bits depend on the rows and the seed alone.
Buffer<double> bootstrap(const Statistic& statistic, size_t n_replicates, std::uint64_t seed);

}  // namespace coincide
