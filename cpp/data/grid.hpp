#pragma once

#include <array>
#include <optional>

#include "data/rows.hpp"

namespace coincide {

// Items by raters, as wide data comes, in either memory order.
struct GridShape {
  size_t n_items, n_raters;
  bool item_major;  // an item's cells are adjacent

  size_t item_stride() const { return item_major ? n_raters : 1; }
  size_t rater_stride() const { return item_major ? 1 : n_items; }
};

// Wide data with few labels, one byte a cell.
struct Grid : GridShape {
  std::shared_ptr<const Buffer<std::uint8_t>> cells;
  std::array<Code, 256> code_of;  // kMissing for kMissingByte and for bytes that are not labels

  size_t size() const { return n_items; }
  Count weight(size_t) const { return 1; }

  // Writes the item's labels to `out`, which has room for n_raters, and returns their end.
  Label* read(size_t item, Label* out) const {
    const std::uint8_t* cell = cells->data() + item * item_stride();
    for (RaterId rater = 0; rater < n_raters; ++rater, cell += rater_stride()) {
      *out = {rater, code_of[*cell]};
      out += out->code != kMissing;
    }
    return out;
  }
};

Items to_items(const Grid& grid);
Items to_items(const GridShape& shape, std::span<const Code> cells);

// The distinct rows of the grid with their weights, where there are far fewer possible rows than
// items, so that one histogram counts them.
std::optional<Items> count_patterns(const Grid& grid);

}  // namespace coincide
