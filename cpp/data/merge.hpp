#pragma once

#include "data/rows.hpp"

namespace coincide {

template <class Entry>
struct Tallied {
  SharedRows<Entry> rows;
  Buffer<Code> row_of;  // for each input row; kMissing if it had no label
};

// The distinct non-empty rows with their summed weights, ordered by label value, so that nothing
// computed from them depends on the order of the input. Items must list their raters in order.
template <class Entry>
Tallied<Entry> merge_rows(Rows<Entry> rows);

}  // namespace coincide
