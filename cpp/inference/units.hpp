// A coefficient with one row an independent unit: an item, or a cluster of them.
#pragma once

#include "coefficients/fit.hpp"

namespace coincide {

// Rows of weight 0 are the prior's pseudo-units.
struct Units {
  SharedStatistic statistic;
  double n_units;  // how many equal ones would say as much; sets the degrees of freedom
};

// The coefficient bound to the fit's rows and, after them, the prior's pseudo-items.
SharedStatistic bind_with_prior(const Fit& fit);

// Each of `clusters`, whose codes are rows of `items`, is a unit. So is each of `pseudo_units`,
// once its items are repeated as often as a cluster's items say the same thing.
Units cluster_units(SharedStatistic items, const Profiles& clusters, const Profiles& pseudo_units);

// The fit's items or clusters, with `items` from bind_with_prior(fit), or fit.items for no prior.
Units units_of(const Fit& fit, SharedStatistic items);

}  // namespace coincide
