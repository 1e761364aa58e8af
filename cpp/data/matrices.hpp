// Dense categories x categories matrices, row after row.
#pragma once

#include "data/dataset.hpp"

namespace coincide {

inline constexpr size_t kMaxMatrixCategories = 10'000;

// Krippendorff's coincidences: each ordered pair of an item's m labels adds 1 / (m - 1).
Buffer<double> coincidence_matrix(const Dataset& data);

// Items by the labels of `first` (rows) and of the only other rater (columns).
Buffer<Count> contingency_table(const Dataset& data, RaterId first);

}  // namespace coincide
