// Long data, one row a label in any order -> labels grouped by item.
#pragma once

#include "data/grid.hpp"

namespace coincide {

struct LongColumns {
  std::span<const ItemId> items;
  std::span<const RaterId> raters;  // empty if the raters are anonymous
  std::span<const Code> codes;
  size_t n_items, n_raters;
};

struct AssemblyOptions {
  bool keep_last = false;    // of a rater's rows for one item; otherwise the first
  bool record_rows = false;  // fill source_rows
};

struct Assembly {
  Items items;                 // one row an item id; labels in the order of the input
  Buffer<Offset> source_rows;  // the input row of each label
  Count n_repeats = 0;         // rows that repeat a rater's label for an item
  Count n_conflicts = 0;       // rows that contradict it
  struct Conflict {
    ItemId item;
    RaterId rater;
    Code first, second;
  } conflict{};  // the first of them
};

// Skips rows with a missing label or id.
Assembly assemble(const LongColumns& columns, const AssemblyOptions& options = {});

// The rows as a grid, which takes one byte's write for each. Nothing unless the labels are few,
// most raters label most items, and no rater labels one twice.
std::optional<Grid> assemble_grid(const LongColumns& columns, size_t n_categories);

}  // namespace coincide
