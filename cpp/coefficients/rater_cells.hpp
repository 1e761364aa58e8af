#pragma once

#include "data/rows.hpp"

namespace coincide {

// Numbers the (rater, category) cells, rater by rater with ascending codes: all of them if they
// are few, else only those in use, so memory stays linear in the labels.
class RaterCells {
 public:
  RaterCells(const Items& items, size_t n_raters, size_t n_categories);

  size_t size() const { return by_rater_.entries.size(); }
  size_t n_raters() const { return by_rater_.size(); }
  size_t first(size_t rater) const { return by_rater_.offsets[rater]; }
  std::span<const Code> codes(size_t rater) const { return by_rater_[rater]; }

  // `place` is the label's position in the items' entries.
  size_t cell(size_t place, const Label& label) const {
    return cell_of_label_.empty() ? label.rater * n_categories_ + label.code
                                  : cell_of_label_[place];
  }

 private:
  Rows<Code> by_rater_;
  Buffer<Code> cell_of_label_;
  size_t n_categories_;
};

}  // namespace coincide
