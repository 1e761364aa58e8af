#pragma once

#include "data/merge.hpp"

namespace coincide {

// One row for each group that a row occurs in, by group and then in the rows' order. `groups` and
// `weights`, which may be empty, stand beside `tallied.row_of`.
template <class Entry>
Tallied<Entry> split_by_group(const Tallied<Entry>& tallied, std::span<const Code> groups,
                              std::span<const Count> weights);

}  // namespace coincide
