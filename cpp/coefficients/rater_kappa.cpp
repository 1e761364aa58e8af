// The kappas in which each rater guesses from their own shares of the categories.
#include <numeric>

#include "coefficients/cohen.hpp"
#include "coefficients/definitions.hpp"
#include "coefficients/rater_cells.hpp"
#include "coefficients/within_groups.hpp"

namespace coincide {
namespace {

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
  return cohen_within_groups(define<Cohen, Label>(distance, first), distance, first);
}
Definition conger_kappa(SharedDistance distance, size_t n_raters) {
  return conger_within_groups(define<Conger, Label>(distance, n_raters), distance, n_raters);
}

}  // namespace coincide
