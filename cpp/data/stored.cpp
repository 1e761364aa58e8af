#include "data/stored.hpp"

namespace coincide {
namespace {

Count partner_of(const LabelCount& entry) { return entry.count; }
Count partner_of(const Label& label) { return label.rater; }

void require(bool holds) {
  if (!holds) throw InputError("its rows are inconsistent");
}

// entry_at(place, whether it is its row's first) makes and checks one entry.
template <class Entry, class EntryAt>
Rows<Entry> restore(const StoredRows& stored, size_t n_codes, EntryAt entry_at) {
  const auto& [lengths, codes, partners, weights] = stored;
  require((weights.empty() || weights.size() == lengths.size()) && codes.size() == partners.size());
  Rows<Entry> rows;
  rows.entries.reserve(codes.size());
  for (size_t row = 0, at = 0; row < lengths.size(); ++row) {
    require(lengths[row] <= codes.size() - at && (weights.empty() || weights[row] > 0));
    for (const size_t first = at; at < first + lengths[row]; ++at) {
      require(codes[at] < n_codes);
      rows.entries.push_back(entry_at(at, at == first));
    }
    rows.end_row();
  }
  require(rows.entries.size() == codes.size());
  rows.weights = weights;
  return rows;
}

}  // namespace

template <class Entry>
StoredRows store_rows(const Rows<Entry>& rows) {
  const size_t n = rows.entries.size();
  StoredRows stored{Buffer<Offset>(rows.size()), Buffer<Code>(n), Buffer<Count>(n), rows.weights};
  for (size_t row = 0; row < rows.size(); ++row) {
    stored.lengths[row] = static_cast<Offset>(rows[row].size());
  }
  for (size_t at = 0; at < n; ++at) {
    stored.codes[at] = rows.entries[at].code;
    stored.partners[at] = partner_of(rows.entries[at]);
  }
  return stored;
}
template StoredRows store_rows(const Items&);
template StoredRows store_rows(const Profiles&);

Profiles restore_profiles(const StoredRows& stored, size_t n_codes) {
  return restore<LabelCount>(stored, n_codes, [&](size_t at, bool is_first) {
    require(stored.partners[at] > 0 && (is_first || stored.codes[at - 1] < stored.codes[at]));
    return LabelCount{stored.codes[at], stored.partners[at]};
  });
}

Items restore_items(const StoredRows& stored, size_t n_codes, size_t n_raters) {
  return restore<Label>(stored, n_codes, [&](size_t at, bool) {
    require(n_raters == 0 || stored.partners[at] < n_raters);
    return Label{n_raters ? static_cast<RaterId>(stored.partners[at]) : 0, stored.codes[at]};
  });
}

}  // namespace coincide
