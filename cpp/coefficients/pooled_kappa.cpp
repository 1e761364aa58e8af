// The kappas whose chance term needs no rater identity. With gaps, a category's share is the mean
// over items of its share of the item's labels (Gwet 2014, chapter 2).
#include "coefficients/definitions.hpp"
#include "coefficients/kappa.hpp"
#include "coefficients/margin.hpp"
#include "coefficients/within_groups.hpp"
#include "distances/distances.hpp"

namespace coincide {
namespace {

// Percent agreement (De = 1), and Brennan and Prediger (1981).
class FixedChance final : public Kappa<LabelCount> {
 public:
  FixedChance(SharedRows<LabelCount> profiles, SharedDistance distance, double expected)
      : Kappa(std::move(profiles), std::move(distance), 1), expected_(expected) {}
  size_t n_sums() const override { return kFirstChanceSum; }

 private:
  void add_chance_terms(size_t, Terms&) const override {}
  double chance(Sums, Gradient) const override { return expected_; }

  double expected_;
};

// De = intercept + slope * (mean of `pooled` between two labels drawn from the category shares).
class PooledChance final : public Kappa<LabelCount> {
 public:
  PooledChance(SharedRows<LabelCount> profiles, SharedDistance distance, Count min_labels,
               SharedDistance pooled, double intercept, double slope)
      : Kappa(std::move(profiles), std::move(distance), min_labels),
        margin_(std::move(pooled), rows(), kFirstChanceSum),
        intercept_(intercept),
        slope_(slope) {}
  size_t n_sums() const override { return margin_.end(); }
  size_t cost() const override { return 20 + margin_.cost(); }

 private:
  void add_chance_terms(size_t row, Terms& terms) const override {
    margin_.add(rows()[row], 1 / static_cast<double>(n_labels_in(rows()[row])), terms);
  }

  double chance(Sums sums, Gradient gradient) const override {
    const auto [mass, pairs] = margin_.measure(sums);
    const double by_pairs = slope_ / (mass * mass);
    if (!gradient.empty()) {
      margin_.differentiate(sums, -2 * by_pairs * pairs / mass, by_pairs, gradient);
    }
    return intercept_ + by_pairs * pairs;
  }

  Margin margin_;
  double intercept_, slope_;
};

Definition pooled_kappa(const SharedDistance& distance, Count min_labels) {
  const double slope = 1 / distance->largest();
  return fleiss_within_groups(
      define<PooledChance, LabelCount>(distance, min_labels, distance, 0.0, slope), distance);
}

}  // namespace

Definition percent_agreement(SharedDistance distance) {
  return define<FixedChance, LabelCount>(distance, 1.0);
}

Definition brennan_prediger(SharedDistance distance) {
  return discounted_within_groups(
      define<FixedChance, LabelCount>(distance, uniform_disagreement(*distance)), distance);
}

// Fleiss (1971). Scott (1955) is the same on two raters' complete pairs.
Definition fleiss_kappa(SharedDistance distance) { return pooled_kappa(distance, 1); }
Definition scott_pi(SharedDistance distance) { return pooled_kappa(distance, 2); }

// Gwet (2008): pe = (sum of all weights) / (q (q - 1)) * sum of share * (1 - share).
Definition gwet_ac(SharedDistance distance) {
  const size_t n = distance->n_categories();
  const auto q = static_cast<double>(n);
  const double slope = n > 1 ? -(1 - uniform_disagreement(*distance)) * q / (q - 1) : kUndefined;
  return discounted_within_groups(
      define<PooledChance, LabelCount>(distance, Count{1}, nominal_distance(n), 1.0, slope),
      distance);
}

}  // namespace coincide
