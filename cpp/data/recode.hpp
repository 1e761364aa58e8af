#pragma once

#include "data/dataset.hpp"

namespace coincide {

template <class Entry>
Rows<Entry> recode_rows(const Rows<Entry>& rows, std::span<const Code> new_codes);

// The same labels on another scale, where code c is new_codes[c]. Several codes may become one,
// and labels whose new code is kMissing are left out. Items, raters, clusters, groups and the order
// of items() stay; a mirror does not.
std::shared_ptr<Dataset> recode(const Dataset& data, std::span<const Code> new_codes,
                                size_t n_categories);

}  // namespace coincide
