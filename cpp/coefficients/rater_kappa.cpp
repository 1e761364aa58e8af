// The kappas in which each rater guesses from their own shares of the categories.
#include <numeric>

#include "coefficients/definitions.hpp"
#include "coefficients/kappa.hpp"
#include "coefficients/rater_cells.hpp"

namespace coincide {
namespace {

// Cohen (1960, 1968): De = sum over a, b of first[a] * second[b] * distance(a, b).
class Cohen final : public Kappa<Label> {
 public:
  Cohen(SharedRows<Label> items, SharedDistance distance, RaterId first)
      : Kappa(std::move(items), std::move(distance), 2), first_(first) {}
  size_t n_sums() const override { return kFirstChanceSum + 2 * distance_->n_categories(); }
  size_t cost() const override { return 20 + distance_->spread_cost(distance_->n_categories()); }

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
    terms.add(kFirstChanceSum + a, 1);
    terms.add(kFirstChanceSum + distance_->n_categories() + b, 1);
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

// Conger (1980): the mean of Cohen's De over all ordered pairs of the r raters, which is
// (pairs(sum of all raters' shares) - sum of pairs(each rater's shares)) / (r (r - 1)).
class Conger final : public Kappa<Label> {
 public:
  Conger(SharedRows<Label> items, SharedDistance distance, size_t n_raters)
      : Kappa(std::move(items), std::move(distance), 1),
        cells_(rows(), n_raters, distance_->n_categories()) {}
  size_t n_sums() const override { return kFirstChanceSum + cells_.size(); }
  size_t cost() const override {
    size_t total = 50 + distance_->spread_cost(distance_->n_categories());
    for (size_t rater = 0; rater < cells_.n_raters(); ++rater) {
      total += 10 + distance_->spread_cost(cells_.codes(rater).size());
    }
    return total;
  }

 private:
  void add_chance_terms(size_t row, Terms& terms) const override {
    size_t place = rows().offsets[row];
    for (const Label& label : rows()[row])
      terms.add(kFirstChanceSum + cells_.cell(place++, label), 1);
  }

  double chance(Sums sums, Gradient gradient) const override {
    const size_t q = distance_->n_categories();
    const double* counts = sums.data() + kFirstChanceSum;
    Buffer<double> pooled(q, 0.0), pooled_spreads(q), spreads(q), totals(cells_.n_raters());
    double r = 0;
    for (size_t rater = 0; rater < totals.size(); ++rater) {
      const auto codes = cells_.codes(rater);
      const double* own = counts + cells_.first(rater);
      totals[rater] = std::accumulate(own, own + codes.size(), 0.0);
      if (!(totals[rater] > 0)) continue;
      ++r;
      for (size_t i = 0; i < codes.size(); ++i) pooled[codes[i]] += own[i] / totals[rater];
    }
    distance_->spread(distance_->all_codes(), pooled.data(), pooled_spreads.data());

    const double factor = scale_ / (r * (r - 1));
    double expected = 0;
    for (size_t rater = 0; rater < totals.size(); ++rater) {
      const double total = totals[rater];
      if (!(total > 0)) continue;
      const auto codes = cells_.codes(rater);
      const double* own = counts + cells_.first(rater);
      distance_->spread(codes, own, spreads.data());
      double from_others = 0;  // this rater's mean distance to the others, summed over them
      for (size_t i = 0; i < codes.size(); ++i) {
        spreads[i] = pooled_spreads[codes[i]] - spreads[i] / total;
        from_others += own[i] / total * spreads[i];
      }
      expected += factor * from_others;
      for (size_t i = 0; !gradient.empty() && i < codes.size(); ++i) {
        gradient[kFirstChanceSum + cells_.first(rater) + i] =
            2 * factor * (spreads[i] - from_others) / total;
      }
    }
    return expected;
  }

  RaterCells cells_;
};

}  // namespace

Definition cohen_kappa(SharedDistance distance, RaterId first) {
  return define<Cohen, Label>(std::move(distance), first);
}
Definition conger_kappa(SharedDistance distance, size_t n_raters) {
  return define<Conger, Label>(std::move(distance), n_raters);
}

}  // namespace coincide
