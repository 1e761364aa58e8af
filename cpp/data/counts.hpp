// Data that arrives already counted. Both check that every cell is a whole number of at least 0.
#pragma once

#include "data/rows.hpp"
#include "encode/numbers.hpp"

namespace coincide {

// Items by categories, row after row: one profile an item.
Profiles profiles_from_counts(const Numbers& counts, size_t n_categories);

// Two raters' square table, row after row: one weighted item a non-empty cell.
Items items_from_table(const Numbers& table, size_t n_categories);

}  // namespace coincide
