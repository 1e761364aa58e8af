#include "coefficients/rater_cells.hpp"

#include "encode/factorize.hpp"

namespace coincide {

RaterCells::RaterCells(const Items& items, size_t n_raters, size_t n_categories)
    : n_categories_(n_categories) {
  if (n_raters * n_categories <= items.entries.size() + 64) {
    for (size_t rater = 0; rater < n_raters; ++rater) {
      for (Code code = 0; code < n_categories; ++code) by_rater_.entries.push_back(code);
      by_rater_.end_row();
    }
    return;
  }
  Factors cells = factorize(items.entries.size(), [&](size_t begin, size_t n, Key* out) {
    const Label* labels = items.entries.data() + begin;
    for (size_t i = 0; i < n; ++i) out[i] = Key{labels[i].rater} << 32 | labels[i].code;
  });
  cell_of_label_ = std::move(cells.codes);
  auto key = cells.keys.begin();
  for (size_t rater = 0; rater < n_raters; ++rater) {
    for (; key != cells.keys.end() && *key >> 32 == rater; ++key) {
      by_rater_.entries.push_back(static_cast<Code>(*key));
    }
    by_rater_.end_row();
  }
}

}  // namespace coincide
