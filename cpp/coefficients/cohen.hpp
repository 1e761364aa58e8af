#pragma once

#include <numeric>

#include "coefficients/kappa.hpp"

namespace coincide {

// Cohen (1960, 1968): De = sum over a, b of first[a] * second[b] * distance(a, b).
class Cohen final : public Kappa<Label> {
 public:
  Cohen(SharedRows<Label> items, SharedDistance distance, RaterId first)
      : Kappa(std::move(items), std::move(distance), 2), first_(first) {}
  size_t n_sums() const override { return kFirstChanceSum + 2 * distance_->n_categories(); }
  size_t cost() const override { return 20 + distance_->spread_cost(distance_->n_categories()); }

  // What an item with these labels adds to a copy of the sums that starts at `start`.
  void add_pair(Code a, Code b, size_t start, Terms& terms) const {
    terms.add(start + kItems, 1);
    terms.add(start + kPairableItems, 1);
    terms.add(start + kDisagreement, scale_ * distance_->between(a, b));
    add_margins(a, b, start, terms);
  }

  static double n_items(Sums sums) { return sums[kItems]; }
  // The counts of the categories: the first rater's, then the second's.
  static std::pair<Sums, Sums> margins(Sums sums) {
    const Sums both = sums.subspan(kFirstChanceSum);
    return {both.first(both.size() / 2), both.last(both.size() / 2)};
  }

 private:
  std::pair<Code, Code> codes(size_t row) const {
    const auto labels = rows()[row];
    const bool swapped = labels[0].rater != first_;
    return {labels[swapped].code, labels[!swapped].code};
  }

  double within(size_t row) const override {
    const auto [a, b] = codes(row);
    return 2 * distance_->between(a, b);
  }

  void add_chance_terms(size_t row, Terms& terms) const override {
    const auto [a, b] = codes(row);
    add_margins(a, b, 0, terms);
  }

  void add_margins(Code a, Code b, size_t start, Terms& terms) const {
    terms.add(start + kFirstChanceSum + a, 1);
    terms.add(start + kFirstChanceSum + distance_->n_categories() + b, 1);
  }

  double chance(Sums sums, Gradient gradient) const override {
    const size_t q = distance_->n_categories();
    const double *first = &sums[kFirstChanceSum], *second = first + q;
    const double n = sums[kItems], factor = scale_ / (n * n);
    Buffer<double> spreads(2 * q);
    distance_->spread(distance_->all_codes(), second, spreads.data());
    const double expected = factor * std::inner_product(first, second, spreads.begin(), 0.0);
    if (gradient.empty()) return expected;
    distance_->transposed().spread(distance_->all_codes(), first, spreads.data() + q);
    for (size_t i = 0; i < 2 * q; ++i) {
      gradient[kFirstChanceSum + i] = factor * spreads[i] - expected / n;
    }
    return expected;
  }

  RaterId first_;
};

}  // namespace coincide
