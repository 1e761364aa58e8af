// The dense tables that other libraries take and return.
#pragma once

#include "data/dataset.hpp"

namespace coincide {

// Items by categories, row after row.
Buffer<std::int64_t> counts_by_item(const Dataset& data);

// The way back, with equal rows merged. Nothing unless each row packs into one 64-bit key.
std::optional<Profiles> merge_counts(std::span<const std::int64_t> counts, size_t n_categories);

// One axis a rater, the last one adjacent. Only items that every rater labelled count, each once
// or with its weight.
Buffer<double> cross_table(const Dataset& data, std::span<const double> item_weights);

}  // namespace coincide
