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
    const auto at = [start](size_t sum) { return static_cast<Offset>(start + sum); };
    const double disagreement = scale_ * between(a, b);
    Term* out = terms.extend(5);
    out[0] = {at(kItems), 1};
    out[1] = {at(kPairableItems), 1};
    out[2] = {at(kDisagreement), disagreement};
    out[3] = {at(first_margin(a)), 1};
    out[4] = {at(second_margin(b)), 1};
  }

  static double n_items(Sums sums) { return sums[kItems]; }
  // The counts of the categories: the first rater's, then the second's.
  static std::pair<Sums, Sums> margins(Sums sums) {
    const Sums both = sums.subspan(kFirstChanceSum);
    return {both.first(both.size() / 2), both.last(both.size() / 2)};
  }

 private:
  double between(Code a, Code b) const { return is_nominal_ ? a != b : distance_->between(a, b); }

  std::pair<Code, Code> codes(size_t row) const {
    const auto labels = rows()[row];
    const bool swapped = labels[0].rater != first_;
    return {labels[swapped].code, labels[!swapped].code};
  }

  double within(size_t row) const override {
    const auto [a, b] = codes(row);
    return 2 * between(a, b);
  }

  void add_chance_terms(size_t row, Terms& terms) const override {
    const auto [a, b] = codes(row);
    terms.add(first_margin(a), 1);
    terms.add(second_margin(b), 1);
  }

  static size_t first_margin(Code code) { return kFirstChanceSum + code; }
  size_t second_margin(Code code) const { return first_margin(code) + distance_->n_categories(); }

  double chance(Sums sums, Gradient gradient) const override {
    const size_t q = distance_->n_categories();
    const double *first = &sums[kFirstChanceSum], *second = first + q;
    const double n = sums[kItems], factor = scale_ / (n * n);
    double few[32];  // Light's kappa comes here for each pair of raters
    Buffer<double> many(2 * q > std::size(few) ? 2 * q : 0);
    const std::span<double> spreads(many.empty() ? few : many.data(), 2 * q);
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
  bool is_nominal_ = distance_->is_nominal();
};

}  // namespace coincide
