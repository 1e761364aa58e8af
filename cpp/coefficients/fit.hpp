#pragma once

#include "coefficients/statistic.hpp"
#include "data/dataset.hpp"

namespace coincide {

// What a statistic's rows add up to. The order of addition depends on the data alone.
struct Summed {
  Buffer<double> sums;
  Count n_rows = 0;  // weighted, without those left out
  Count n_labels = 0;
  Count most_labels = 0;  // in one row
};
Summed sum_rows(const Summands& statistic);

// A coefficient evaluated on a data set: the starting point of all inference.
struct Fit {
  Definition definition;
  std::shared_ptr<const Dataset> data;
  SharedStatistic items;  // bound to data->rows()
  Summed totals;
  Agreement agreement;

  // The independent units of resampling: `items`, or their clusters.
  SharedStatistic units() const;
};

Fit fit(Definition definition, std::shared_ptr<const Dataset> data);

// Whether a statistic that is linear in the Features counts items with one score.
bool takes_single_scores(const Statistic& statistic);

}  // namespace coincide
