// The distances of Krippendorff (2011) and Gwet (2014, chapter 3). Scores are by code.
#pragma once

#include "distances/distance.hpp"

namespace coincide {

using Scores = Buffer<double>;

// These take time linear in the number of categories.
SharedDistance nominal_distance(size_t n_categories);
SharedDistance linear_distance(Scores scores);
SharedDistance quadratic_distance(Scores scores);
SharedDistance circular_distance(Scores scores, double period);

// These take time quadratic in it, and refuse more than kMaxPairwiseCategories.
inline constexpr size_t kMaxPairwiseCategories = 10'000;
SharedDistance rank_distance(size_t n_categories);  // Gwet's ordinal weights
SharedDistance radical_distance(Scores scores);
SharedDistance ratio_distance(Scores scores);
SharedDistance polar_distance(Scores scores, double low, double high);
SharedDistance matrix_distance(Buffer<double> matrix, size_t n_categories, double largest);

// Several scales end to end, each with its distances over its largest. Labels of different scales
// are as far apart as any.
SharedDistance joined_distance(std::vector<SharedDistance> scales);

// One row a category: the ascending numbers of its set's members.
SharedDistance jaccard_distance(Rows<Code> sets);
SharedDistance masi_distance(Rows<Code> sets);

}  // namespace coincide
