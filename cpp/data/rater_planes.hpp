// Where many raters label the same items in few categories, a bit for each rater, category and
// item gives two raters' contingency table 64 items at a time.
#pragma once

#include <optional>

#include "data/rows.hpp"
#include "platform/kernels.hpp"

namespace coincide {

// The pairs of labels that share a row.
double count_label_pairs(const Items& items);

class RaterPlanes {
 public:
  // Nothing if taking each row's labels pair by pair would be as quick.
  static std::optional<RaterPlanes> of(const Items& items, size_t n_raters, size_t n_categories);

  size_t n_raters() const { return n_raters_; }

  // Calls body(a's code, b's code, items) for the cells of their table that are not 0.
  template <class Body>
  void for_each_cell(RaterId a, RaterId b, Body body) const {
    std::uint32_t table[kMostCategories * kMostCategories];
    kernels().count_shared(&bits_[start(a, 0)], &bits_[start(b, 0)], n_categories_, n_words_,
                           table);
    const std::uint32_t* cell = table;
    for (Code first = 0; first < n_categories_; ++first) {
      for (Code second = 0; second < n_categories_; ++second, ++cell) {
        if (*cell) body(first, second, static_cast<double>(*cell));
      }
    }
  }

 private:
  static constexpr size_t kMostCategories = 32;

  RaterPlanes(const Items& items, size_t n_raters, size_t n_categories, size_t n_words);
  size_t start(RaterId rater, Code code) const { return (rater * n_categories_ + code) * n_words_; }

  size_t n_raters_, n_categories_, n_words_;
  Buffer<std::uint64_t> bits_;
};

}  // namespace coincide
