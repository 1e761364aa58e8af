#include "inference/label_effects.hpp"

#include "coefficients/regroup.hpp"
#include "inference/merged_terms.hpp"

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
  const size_t n_rows = rows.size();
  Buffer<Offset> row_of(n_rows + rows.entries.size());
  for (Offset row = 0; row < n_rows; ++row) {
    row_of[row] = row;
    std::fill_n(row_of.data() + n_rows + rows.offsets[row], rows[row].size(), row);
  }
  const auto bound = [&](size_t i) { return rows[row_of[i]].size(); };
  Rows<Entry> all = build_rows<Entry>(row_of.size(), bound, [&](size_t i, Entry* out) {
    const Entry* removed = i < n_rows ? nullptr : &rows.entries[i - n_rows];
    for (const Entry& entry : rows[row_of[i]]) {
      *out = entry;
      if constexpr (std::is_same_v<Entry, LabelCount>) {
        out->count -= &entry == removed;
        out += out->count != 0;
      } else {
        out += &entry != removed;
      }
    }
    return out;
  });
  all.weights = rows.weights;
  all.weights.resize(n_rows, 1);
  all.weights.resize(row_of.size(), 0);
  all.grouping = rows.grouping.like(std::move(row_of));
  return all;
}

}  // namespace

template <class Entry>
LabelEffects<Entry>::LabelEffects(const Binder<Entry>& binder, const Dataset& data)
    : items_(*data.items()), indexed_(data.indexed<Entry>()) {
  const Rows<Entry>& rows = *indexed_.rows;
  statistic = bind_rows(binder, share(with_reduced_rows(rows)), data.design().mirror);
  sums = sum_rows(*statistic).sums;
  const Split split = Split::per_thread(rows.size(), kHeavyGrain);
  std::vector<Rows<Term>> parts(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    Rows<Term> own;
    const size_t n_slots = rows.offsets[end] - rows.offsets[begin];
    own.offsets.reserve(n_slots + 1);
    own.entries.reserve(4 * n_slots);
    TermMerger merger(*statistic);
    for (size_t row = begin; row < end; ++row) {
      if (row % kBlock == 0) checkpoint();
      for (size_t slot = rows.offsets[row]; slot < rows.offsets[row + 1]; ++slot) {
        merger.add(row, 1);
        merger.add(rows.size() + slot, -1);
        merger.end_row(own);
      }
    }
    parts[part] = std::move(own);
  });
  taken = join_rows<Term>(parts);
}

template class LabelEffects<Label>;
template class LabelEffects<LabelCount>;

}  // namespace coincide
