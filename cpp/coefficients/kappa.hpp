// What the kappa family shares (Gwet 2014, chapters 2, 3 and 5), written with disagreements,
// which lose no digits when agreement is near 1:
//
//   kappa = (pa - pe) / (1 - pe) = 1 - Do / De,   Do = 1 - pa,   De = 1 - pe
//
// Do is the mean, over items with two or more labels, of the mean scaled distance between two of
// them. Members differ only in De.
#pragma once

#include "coefficients/statistic.hpp"
#include "distances/distance.hpp"

namespace coincide {

template <class Entry>
class Kappa : public StatisticOf<Entry> {
 public:
  Kappa(SharedRows<Entry> rows, SharedDistance distance, Count min_labels)
      : StatisticOf<Entry>(std::move(rows), min_labels),
        distance_(std::move(distance)),
        scale_(1 / distance_->largest()) {}

  void add_terms(size_t row, Terms& terms) const final {
    const auto m = static_cast<double>(n_labels_in(this->rows()[row]));
    distance_->read_ahead(this->rows(), row);
    terms.add(kItems, 1);
    if (m > 1) {
      terms.add(kPairableItems, 1);
      terms.add(kDisagreement, scale_ * within(row) / (m * (m - 1)));
    }
    add_chance_terms(row, terms);
  }

  Agreement evaluate(Sums sums, Gradient gradient) const final {
    std::fill(gradient.begin(), gradient.end(), 0.0);
    const double pairable = sums[kPairableItems];
    if (!(pairable > 0)) return {kUndefined, kUndefined, kUndefined};
    const double observed = sums[kDisagreement] / pairable, expected = chance(sums, gradient);
    if (!(expected > 0)) return {kUndefined, 1 - observed, 1 - expected};
    if (!gradient.empty()) {
      for (double& by_sum : gradient) by_sum *= observed / (expected * expected);
      gradient[kDisagreement] = -1 / (pairable * expected);
      gradient[kPairableItems] = observed / (pairable * expected);
    }
    return {1 - observed / expected, 1 - observed, 1 - expected};
  }

  // Gwet's variance holds the share of pairable items fixed instead of letting it cancel, which
  // inflates it when some items have one label.
  void published_gradient(Sums sums, Gradient gradient) const final {
    const double value = evaluate(sums, gradient).value;
    if (sums[kItems] == sums[kPairableItems]) return;
    gradient[kPairableItems] += value / sums[kPairableItems];
    gradient[kItems] -= value / sums[kItems];
  }

 protected:
  enum : size_t { kItems, kPairableItems, kDisagreement, kFirstChanceSum };

  virtual double within(size_t row) const { return distance_->within(this->rows()[row]); }
  virtual void add_chance_terms(size_t row, Terms& terms) const = 0;
  // De; unless `gradient` is empty, also its derivatives by the sums from kFirstChanceSum on.
  virtual double chance(Sums sums, Gradient gradient) const = 0;

  SharedDistance distance_;
  double scale_;  // turns a distance into 1 - weight
};

}  // namespace coincide
