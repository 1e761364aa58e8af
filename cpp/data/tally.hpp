// Items -> their distinct rows with weights. Source is Grid, Items or Profiles.
#pragma once

#include "data/grid.hpp"
#include "data/merge.hpp"

namespace coincide {

template <class Source>
Tallied<LabelCount> tally_profiles(const Source& source, size_t n_categories);

// The profiles with their weights, not yet merged. This is quicker, as it keeps no row for each
// item. Nothing if the grid is small or its profiles are many.
std::optional<Profiles> count_profiles(const Grid& grid, size_t n_categories);

// Keeps who gave each label.
template <class Source>
Tallied<Label> tally_patterns(const Source& source, size_t n_categories, size_t n_raters);

}  // namespace coincide
