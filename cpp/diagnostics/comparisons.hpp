// Each label set against a reference: the item's other labels, or its gold answer.
#pragma once

#include <array>

#include "data/dataset.hpp"
#include "distances/distance.hpp"

namespace coincide {

// Labels with the same code and the same reference share a cell.
struct Comparisons {
  struct Cell {
    Code code;
    Offset reference;
    double share;     // of the reference that one of its labels makes up; 0 if there is none
    double distance;  // the mean from the label to those of the reference
  };

  std::shared_ptr<const Dataset> data;
  SharedDistance distance;
  std::vector<Code> mirror;
  SharedRows<LabelCount> references;
  bool includes_own;  // a reference also counts the label itself, which is then taken out
  Buffer<Cell> cells;
  Buffer<Count> labels_per_cell;
  Buffer<Code> cell_of_label;  // by place in data->items(); kMissing without a reference
  Buffer<double> gaps;         // gaps_in(distance->squared_scores()), if has_many_scores

  // Within groups: the mean distance from a cell's label to the references of its group's other
  // items; NaN if there are none.
  Buffer<double> chance_of_cell;

  bool has_groups() const { return !references->grouping.empty(); }
  Code group_of(Code cell) const { return references->grouping.of_row[cells[cell].reference]; }

  // For a few cells on a tiny scale: each category's share of the cell's reference.
  using Shares = std::array<double, 8>;
  std::vector<Shares> shares;

  // body(code, share) for the labels of a cell's reference.
  template <class Body>
  void for_each_share(const Cell& cell, Body body) const {
    const Code own = includes_own ? cell.code : kMissing;
    for (const auto [code, count] : (*references)[cell.reference]) {
      body(code, cell.share * static_cast<Offset>(count - (code == own)));
    }
  }

  // For each cell, the label's score less the mean score of the reference.
  Buffer<double> gaps_in(std::span<const double> scores) const;
};

// This many cells stay in the cache.
inline constexpr size_t kFewCells = 8192;

// Up to this many categories, a loop over all of them beats keeping track of those in use.
inline constexpr size_t kShortScale = 32;

// Whether labels are better summarised by two moments than by a count for each category.
inline bool has_many_scores(const Distance& distance, std::span<const Code> mirror) {
  return distance.squared_scores().size() > kShortScale && mirror.empty();
}

Comparisons against_co_raters(std::shared_ptr<const Dataset> data, SharedDistance distance);

// The distance may cover more categories than the data: answers that no rater gave.
Comparisons against_gold(std::shared_ptr<const Dataset> data, SharedDistance distance,
                         std::span<const Code> gold_of_item);

}  // namespace coincide
