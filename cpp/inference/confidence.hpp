// The default interval; docs/intervals.md has the reasoning and its measured coverage.
//
// Each limit is a quantile of the coefficient under Dirichlet weights on the units, with the
// chance of one more unit: a pseudo-item whose influence points towards that limit. For a
// proportion this is close to the mid-p interval. Where the data is ample, or too large to draw
// from, the quantile comes from three moments of the units' influences instead.
#pragma once

#include "inference/dirichlet.hpp"
#include "inference/influence.hpp"
#include "inference/tails.hpp"
#include "inference/units.hpp"

namespace coincide {

struct Interval {
  double low, high;
};
using Range = Interval;  // the values that a coefficient can take

// Chances of 1/2 would give a proportion its mid-p interval. These were set by simulation
// (bench/coverage.py): lower beside a bias correction, higher where false positives are at stake.
struct Rules {
  BothSides<double> pseudo_item_chance;  // that a draw gets a pseudo-item
  bool corrects_bias;
};
inline constexpr Rules kAgreementRules{{0.4, 0.33}, true};
inline constexpr Rules kDifferenceRules{{0.6, 0.6}, false};

// The interval at every confidence level. Its limits are NaN if the value is undefined.
class ConfidenceCurve {
 public:
  ConfidenceCurve() = default;
  ConfidenceCurve(const Units& units, Range range);
  ConfidenceCurve(const Units& units, Sums sums, Range range, Rules rules = kAgreementRules);
  // From the moments of the units' influences alone, which suits large samples.
  ConfidenceCurve(double value, const Moments& observed, Range range);

  // Widens the interval for extreme scores that the sample may lack.
  void allow_for(Tails tails) { tails_ = tails; }
  // How far that alone would put each limit from the value.
  BothSides<double> margins_for_tails(double level) const;

  double value() const { return value_; }
  Interval interval(double level) const;

  const Moments& influence_moments() const { return observed_; }
  bool is_drawn() const { return draws_.has_value(); }
  // The value's variance to first order, without the prior.
  double variance() const { return observed_.squares; }
  // How many units the variance rests on: for a proportion near 0, the number of events.
  double n_informative() const;
  // True if too little was seen for an ordinary bootstrap to cover.
  bool is_thin() const;

 private:
  // Moments, over the draws, of the outward influence of one limit's pseudo-item.
  struct PriorInfluence {
    double mean = 0, square = 0, cube = 0;

    void add(double chance, double distance);
    double variance() const { return square - mean * mean; }
    double third_cumulant() const { return cube - 3 * mean * square + 2 * mean * mean * mean; }
  };

  BothSides<std::vector<PseudoItem>> choose_pseudo_items(const Statistic& statistic,
                                                         std::span<const double> influence);
  void allow_for_unseen_disagreement();
  double prior_variance() const { return std::max(prior_[0].variance(), prior_[1].variance()); }
  // How far a limit lies from the value, at the tail of the normal deviate z.
  double margin_by_draws(size_t side, double z) const;
  double margin_by_moments(size_t side, double z) const;
  double with_tails(size_t side, double z, double margin) const;

  double value_ = kUndefined, n_units_ = 0;
  Range range_{};
  Rules rules_ = kAgreementRules;
  Moments observed_;
  BothSides<PriorInfluence> prior_;
  Tails tails_;
  std::optional<Draws> draws_;
};

// Over the fit's items, or its clusters if it has any. Pass the `scores` if the coefficient is a
// ratio of their squares, and they may have a long tail.
ConfidenceCurve confidence_curve(const Fit& fit, Range range, std::span<const double> scores = {});

// One less the level at which the interval first reaches `null`; at least 1e-15.
double pvalue_of(const std::function<Interval(double)>& interval_at, double null);

}  // namespace coincide
