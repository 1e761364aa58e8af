// What removing one label takes from a coefficient's sums. That depends only on the label's
// "slot", its entry in the coefficient's rows, so it is worked out once a slot.
#pragma once

#include "coefficients/fit.hpp"
#include "platform/compiler.hpp"

namespace coincide {

inline constexpr size_t kMostEffectEntries = size_t{1} << 26;

// The entries of all rows with one label removed, which is what LabelEffects has to hold.
template <class Entry>
size_t effect_entries(const Rows<Entry>& rows) {
  size_t total = 0;
  for (size_t row = 0; row < rows.size(); ++row) total += rows[row].size() * rows[row].size();
  return total;
}

template <class Entry>
class LabelEffects {
 public:
  LabelEffects(const Binder<Entry>& binder, const Dataset& data);

  SharedStatistic statistic;  // `sums` and `taken` are in its numbering, which is not the fit's
  Buffer<double> sums;
  Rows<Term> taken;  // one row a slot

  // An item leads to its terms through three reads; later items' are started here, a step each.
  void read_ahead(size_t item) const {
    const Rows<Entry>& rows = *indexed_.rows;
    if (rows.size() < kBlock || item + 12 >= items_.size()) return;
    const auto row = [&](size_t ahead) {
      return std::min<size_t>(indexed_.row_of[item + ahead], rows.size() - 1);
    };
    prefetch(&rows.offsets[row(12)]);
    prefetch(rows[row(8)].data());
    prefetch(&taken.offsets[rows.offsets[row(8)]]);
    const Term* terms = taken.entries.data() + taken.offsets[rows.offsets[row(4)]];
    for (size_t line = 0; line < 3; ++line)
      prefetch(std::min(terms + 4 * line, taken.entries.data() + taken.entries.size()));
  }

  // Calls visit(rater, slot) for each label of an item id.
  template <class Visit>
  void for_each_label(size_t item, Visit visit) const {
    const Code row = indexed_.row_of[item];
    if (row == kMissing) return;
    const std::span<const Entry> entries = (*indexed_.rows)[row];
    const size_t first = indexed_.rows->offsets[row];
    if constexpr (std::is_same_v<Entry, Label>) {
      for (size_t i = 0; i < entries.size(); ++i) visit(entries[i].rater, first + i);
    } else {
      for (const Label& label : items_[item])
        visit(label.rater, first + place_of(label.code, entries));
    }
  }

 private:
  const Items& items_;
  const Tallied<Entry>& indexed_;
};

}  // namespace coincide
