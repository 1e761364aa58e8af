#pragma once

#include "distances/distance.hpp"

namespace coincide {

struct TableKappa {
  double value, variance;
};

// Cohen's kappa on a square table whose cells are any masses, not only counts, with its
// large-sample variance (Fleiss, Cohen and Everitt 1969).
TableKappa table_kappa(std::span<const double> table, SharedDistance distance, bool with_variance);

}  // namespace coincide
