// The coefficients on rows that have groups. Each is still 1 - Do / De, with De from
// group_chance.hpp. Only items with two labels count, in groups that have two such items.
#pragma once

#include "coefficients/statistic.hpp"
#include "distances/distance.hpp"

namespace coincide {

// Each adds the case of groups to a coefficient's definition.
Definition alpha_within_groups(Definition pooled, SharedDistance distance);
Definition ordinal_alpha_within_groups(Definition pooled, size_t n_categories);
Definition fleiss_within_groups(Definition pooled, SharedDistance distance);
Definition conger_within_groups(Definition pooled, SharedDistance distance, size_t n_raters);
Definition cohen_within_groups(Definition pooled, SharedDistance distance, RaterId first);
Definition light_within_groups(Definition pooled, SharedDistance distance);

// For a chance term that does not follow the labels' shares. Its De is multiplied by the share of
// Fleiss' De that is left once the group is known, so knowing the group earns nothing.
Definition discounted_within_groups(Definition pooled, SharedDistance distance);

}  // namespace coincide
