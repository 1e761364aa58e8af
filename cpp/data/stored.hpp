// Rows as flat arrays, which is how pickles hold them.
#pragma once

#include "data/rows.hpp"

namespace coincide {

struct StoredRows {
  Buffer<Offset> lengths;
  Buffer<Code> codes;
  Buffer<Count> partners;  // beside each code: a profile's count, or a label's rater
  Buffer<Count> weights;   // may be empty if all are 1
};

template <class Entry>
StoredRows store_rows(const Rows<Entry>& rows);

// Both throw unless the rows are well formed, with codes below `n_codes`.
Profiles restore_profiles(const StoredRows& stored, size_t n_codes);
Items restore_items(const StoredRows& stored, size_t n_codes, size_t n_raters);

}  // namespace coincide
