#include "data/rater_planes.hpp"

#include <numeric>

namespace coincide {

double count_label_pairs(const Items& items) {
  double total = 0;
  for (size_t row = 0; row < items.size(); ++row) {
    const auto m = static_cast<double>(items[row].size());
    total += m * (m - 1) / 2;
  }
  return total;
}

std::optional<RaterPlanes> RaterPlanes::of(const Items& items, size_t n_raters,
                                           size_t n_categories) {
  const Count n_items = items.weights.empty()
                            ? items.size()
                            : std::accumulate(items.weights.begin(), items.weights.end(), Count{0});
  if (n_categories > kMostCategories || n_items >= kMissing) return std::nullopt;
  const size_t n_words = n_items / 64 + 1;
  const auto n_planes = static_cast<double>(n_raters * n_categories);
  const auto words = static_cast<double>(n_words);
  // A cell of a table costs about 8 words, and a pair of labels 24.
  const bool is_quicker = n_planes * n_planes / 2 * (words + 8) < 24 * count_label_pairs(items);
  const bool is_small = n_planes * words <= static_cast<double>(items.entries.size());
  if (!is_quicker || !is_small) return std::nullopt;
  return RaterPlanes(items, n_raters, n_categories, n_words);
}

RaterPlanes::RaterPlanes(const Items& items, size_t n_raters, size_t n_categories, size_t n_words)
    : n_raters_(n_raters),
      n_categories_(n_categories),
      n_words_(n_words),
      bits_(n_raters * n_categories * n_words, 0) {
  for (size_t row = 0, item = 0; row < items.size(); ++row) {
    for (const size_t end = item + items.weight(row); item < end; ++item) {
      std::uint64_t* words = bits_.data() + item / 64;
      const auto bit = std::uint64_t{1} << item % 64;
      for (const auto [rater, code] : items[row]) words[start(rater, code)] |= bit;
    }
  }
}

}  // namespace coincide
