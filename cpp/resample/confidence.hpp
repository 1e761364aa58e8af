// The default interval; docs/intervals.md has the reasoning and its measured coverage.
//
// Each limit is a quantile of the coefficient under Dirichlet weights on the units, with the
// chance of one more unit, a pseudo-item that pulls towards that limit. For a proportion this is
// close to the mid-p interval. Where the data is ample, or too large to draw from, the quantile
// comes from three moments of the units' influences instead.
#pragma once

#include "resample/dirichlet.hpp"
#include "resample/influence.hpp"
#include "resample/units.hpp"

namespace coincide {

struct Interval {
  double low, high;
};
using Range = Interval;  // the values that a coefficient can take

// The interval at every confidence level. Its limits are NaN if the value is undefined.
class ConfidenceCurve {
 public:
  ConfidenceCurve() = default;
  ConfidenceCurve(const Units& units, Range range);
  ConfidenceCurve(const Units& units, Sums sums, Range range);

  double value() const { return value_; }
  Interval interval(double level) const;
  double pvalue(double null) const;

  bool is_drawn() const { return draws_.has_value(); }
  // The value's variance to first order, without the prior.
  double variance() const { return observed_.squares; }
  // How many units the variance rests on: for a proportion near 0, the number of events.
  double n_informative() const;
  // True if too little was seen for an ordinary bootstrap to cover.
  bool is_thin() const;

 private:
  struct Cumulants {
    double mean = 0, variance = 0, third = 0;
  };
  BothSides<std::vector<Guest>> invite(const Statistic& statistic,
                                       std::span<const double> influence);
  double reach(size_t side, double tail) const;

  double value_ = kUndefined, n_units_ = 0;
  Range range_{};
  Moments observed_;
  BothSides<Cumulants> prior_;  // of the outward pull of each side's pseudo-item
  std::optional<BothSides<Buffer<double>>> draws_;
};

// Over the fit's items, or its clusters if it has any.
ConfidenceCurve confidence_curve(const Fit& fit, Range range);

// Over independent items.
template <class Entry>
ConfidenceCurve confidence_curve(const Binder<Entry>& binder, const Rows<Entry>& rows,
                                 const Design& design, Range range) {
  return ConfidenceCurve(item_units(bind_with_prior(binder, rows, design)), range);
}

// One less the level at which the interval first reaches `null`; at least 1e-15.
double pvalue_of(const std::function<Interval(double)>& interval_at, double null);

}  // namespace coincide
