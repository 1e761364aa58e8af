#include "resample/label_effects.hpp"

#include "coefficients/regroup.hpp"
#include "resample/merged_terms.hpp"

namespace coincide {
namespace {

// The rows and then, with weight 0, one for each slot: its row with that label removed.
template <class Entry>
Rows<Entry> with_reduced_rows(const Rows<Entry>& rows) {
  const size_t n_entries = effect_entries(rows);
  if (n_entries > kMostEffectEntries) {
    throw InputError(
        "the items have too many different labels each to leave out every rater in turn: the "
        "squares of their numbers add up to more than 67,108,864; round the scores, or take a "
        "sample of the items");
  }
  Rows<Entry> all = rows;
  all.entries.reserve(rows.entries.size() + n_entries);
  all.weights.resize(rows.size(), 1);
  all.weights.resize(rows.size() + rows.entries.size(), 0);
  for (size_t row = 0; row < rows.size(); ++row) {
    if (row % kBlock == 0) checkpoint();
    for (const Entry& removed : rows[row]) {
      for (const Entry& entry : rows[row]) {
        if (&entry != &removed) {
          all.entries.push_back(entry);
        } else if constexpr (std::is_same_v<Entry, LabelCount>) {
          if (entry.count > 1) all.entries.push_back({entry.code, entry.count - 1});
        }
      }
      all.end_row();
    }
  }
  return all;
}

}  // namespace

template <class Entry>
LabelEffects<Entry>::LabelEffects(const Binder<Entry>& binder, const Dataset& data)
    : items_(*data.items()), indexed_(data.indexed<Entry>()) {
  const Rows<Entry>& rows = *indexed_.rows;
  statistic = bind_rows(binder, share(with_reduced_rows(rows)), data.design().mirror);
  sums = sum_rows(*statistic).sums;
  TermMerger merger(*statistic);
  for (size_t row = 0; row < rows.size(); ++row) {
    if (row % kBlock == 0) checkpoint();
    for (size_t slot = rows.offsets[row]; slot < rows.offsets[row + 1]; ++slot) {
      merger.add(row, 1);
      merger.add(rows.size() + slot, -1);
      merger.end_row(taken);
    }
  }
}

template class LabelEffects<Label>;
template class LabelEffects<LabelCount>;

}  // namespace coincide
