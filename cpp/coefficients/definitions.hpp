#pragma once

#include "coefficients/statistic.hpp"
#include "distances/distance.hpp"

namespace coincide {

Definition krippendorff_alpha(SharedDistance distance);
Definition ordinal_alpha(size_t n_categories);

Definition percent_agreement(SharedDistance distance);
Definition brennan_prediger(SharedDistance distance);
Definition fleiss_kappa(SharedDistance distance);
Definition scott_pi(SharedDistance distance);
Definition gwet_ac(SharedDistance distance);

Definition conger_kappa(SharedDistance distance, size_t n_raters);
// The data must have two raters; `first` picks the row of an asymmetric matrix.
Definition cohen_kappa(SharedDistance distance, RaterId first);

}  // namespace coincide
