#include "judging/measure.hpp"

#include <cmath>

#include "coefficients/fit.hpp"
#include "coefficients/regroup.hpp"
#include "inference/influence.hpp"

namespace coincide {
namespace {

double variance_over(const Statistic& units, Sums sums) {
  return central_moments(units, influences(units, sums)).squares;
}

double effective_number(const Statistic& items, const Profiles& clusters) {
  double total = 0, squares = 0;
  for (size_t row = 0; row < clusters.size(); ++row) {
    double size = 0;
    for (const auto [member, copies] : clusters[row]) {
      if (items.n_labels(member)) size += static_cast<double>(copies);
    }
    total += static_cast<double>(clusters.weight(row)) * size;
    squares += static_cast<double>(clusters.weight(row)) * size * size;
  }
  return total * total / squares;
}

}  // namespace

Measured measure(const SharedStatistic& items, const SharedRows<LabelCount>& clusters) {
  const Summed totals = sum_rows(*items);
  const Agreement agreement = items->evaluate(totals.sums);
  Measured result{agreement.value, agreement.expected, static_cast<double>(totals.n_rows)};
  if (std::isnan(result.value)) return result;
  result.n_units = result.n_items;
  result.variance = result.item_variance = variance_over(*items, totals.sums);
  if (clusters) {
    result.n_units = effective_number(*items, *clusters);
    result.variance = variance_over(*by_cluster(items, clusters), totals.sums);
  }
  return result;
}

}  // namespace coincide
