// Items that the sample lacks but the next one might hold. A resample can only repeat what was
// seen, so without them a sample with no disagreement would claim certainty.
#pragma once

#include "data/rows.hpp"

namespace coincide {

// Pseudo-items come in families that share a true label, and run from unanimous to random.
inline constexpr size_t kFamilySize = 4;
inline constexpr size_t kPseudoItems = 16 * kFamilySize;

// The rows, followed by kPseudoItems of weight 0. Each takes its raters, or its number of labels,
// from a real item, and its labels evenly from the categories in use in that item's group. They
// depend on the rows alone, of which one must have two labels.
template <class Entry>
Rows<Entry> with_pseudo_items(const Rows<Entry>& rows, size_t n_categories);

}  // namespace coincide
