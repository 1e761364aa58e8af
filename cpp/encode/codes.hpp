// Operations on columns of codes. kMissing, like any code past the dictionary, means no value.
#pragma once

#include <span>

#include "encode/factorize.hpp"
#include "platform/buffer.hpp"
#include "platform/types.hpp"

namespace coincide {

// out[i] = map[codes[i]]; `out` may be the codes themselves.
void remap(std::span<const Code> codes, std::span<const Code> map, Code* out);

bool any_missing(std::span<const Code> codes);

Buffer<Count> count_codes(std::span<const Code> codes, size_t n_values);

// Makes the rows with the highest key missing.
void drop_last_key(Factors& factors);

// One code for each combination of the columns' codes that occurs, and kMissing where one is. A key
// has the codes as digits, the first column's leading; the sizes' product must fit a key too.
Factors combine_codes(std::span<const std::span<const Code>> columns, std::span<const Key> sizes);

// One value per item, from a column that repeats it on the item's rows or leaves it missing.
struct PerItem {
  Buffer<Code> values;
  Offset conflict = kMissing;  // a row that contradicts an earlier row of its item
};
PerItem per_item(std::span<const ItemId> items, size_t n_items, std::span<const Code> values);

}  // namespace coincide
