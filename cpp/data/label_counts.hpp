// One item's labels -> its profile.
#pragma once

#include "data/grid.hpp"

namespace coincide {

// Writes the profile to `out`, which has room for one entry a label, and returns its end.
LabelCount* count_labels(std::span<const Label> labels, LabelCount* out);

// The same straight from a grid's cells.
class CellCounter {
 public:
  explicit CellCounter(const Grid& grid);
  LabelCount* operator()(size_t item, LabelCount* out) const;

 private:
  const Grid& grid_;
  std::vector<Code> codes_;                 // those of the grid, ascending, then kMissing
  std::array<std::uint8_t, 256> place_of_;  // each byte's place among them
};

}  // namespace coincide
