// The default intervals of one fit: over its items or clusters, over raters, and over both.
#pragma once

#include <cmath>

#include "coefficients/icc.hpp"
#include "inference/confidence.hpp"
#include "inference/rater_jackknife.hpp"

namespace coincide {

// What an interval needs to know of a coefficient besides its definition.
struct Traits {
  Range range;
  double open_below;  // a value under this shows that the range has no lower end
  SharedDistance distance;
  bool is_ratio_of_squares;  // if the distance is a squared difference

  Range range_at(double value) const {
    return {value < open_below ? -HUGE_VAL : range.low, range.high};
  }
};

enum class Over { raters, both };

class Intervals {
 public:
  Intervals(Fit fit, Traits traits);

  const Fit& fit() const { return fit_; }
  const ConfidenceCurve& curve() const { return curve_; }
  Range range() const { return traits_.range_at(fit_.agreement.value); }
  // The scores, if a few extreme ones could decide the value; otherwise empty.
  std::span<const double> long_scale() const;

  Interval over_items(double level) const;
  // `guessing` is the value of raters who guess.
  Interval over_raters(double level, Over over, double guessing) const;

 private:
  double long_tailed_high(IccForm form, double level) const;
  const RaterVariance& relative_rater_variance() const;
  double diluted(double sound, double guessing) const;

  Fit fit_;
  Traits traits_;
  ConfidenceCurve curve_;
  Lazy<Moments> influence_;
  Lazy<RaterVariance> raters_;
};

}  // namespace coincide
