#include "inference/intervals.hpp"

#include "coefficients/definitions.hpp"
#include "inference/quantiles.hpp"

namespace coincide {
namespace {

constexpr size_t kShortScale = 11;  // distinct scores; so few leave no room for a long tail
// Enough to hold, 24 times in 25, a kind of rater that is a fifth of the pool.
constexpr double kEnoughRaters = 15;

}  // namespace

Intervals::Intervals(Fit fit, Traits traits)
    : fit_(std::move(fit)),
      traits_(std::move(traits)),
      curve_(confidence_curve(fit_, range(), long_scale())) {}

std::span<const double> Intervals::long_scale() const {
  const Design& design = fit_.data->design();
  if (!traits_.is_ratio_of_squares || design.n_categories <= kShortScale ||
      !design.mirror.empty()) {
    return {};
  }
  return traits_.distance->squared_scores();
}

Interval Intervals::over_items(double level) const {
  Interval interval = curve_.interval(level);
  const auto form = icc_form(fit_);
  if (form && !long_scale().empty() && !std::isnan(fit_.agreement.value)) {
    interval.high = std::max(interval.high, long_tailed_high(*form, level));
  }
  return interval;
}

// Samples of skewed scores mostly lack the most extreme items. This is a t limit for Fisher's
// log((1 + (k - 1) ICC) / (1 - ICC)), with Satterthwaite's degrees of freedom, plus 2 / n for an
// unseen item (set by bench/coverage_icc.py).
double Intervals::long_tailed_high(IccForm form, double level) const {
  const auto [n, mean, squares, cubes, fourths] =
      influence_.get([&] { return influence_moments(fit_, Linearisation::exact); });
  const AnovaTable table = anova_table(fit_);
  const double value = fit_.agreement.value, k = table.k0 / (form.average ? table.components.k : 1);
  const double above = 1 + (k - 1) * value, below = 1 - value;
  if (!(n > 2 && squares * squares > 0 && above > 0 && below > 0)) return value;
  const double freedom = 2 / std::max(fourths / (squares * squares) - 1 / n, 2 / (n - 1));
  const double error = std::sqrt(squares * n / (n - 1) * n / (n - 2)) * k / (above * below);
  const double shrink = std::exp(-student_deviate((1 - level) / 2, freedom) * error - 2 / n);
  return 1 - k * shrink / (above / below + (k - 1) * shrink);
}

// In units of the variance over items. With very many raters or labels, raters inflate the variance
// of a coefficient that tracks each of them much as they inflate that of Fleiss' kappa.
const RaterVariance& Intervals::relative_rater_variance() const {
  return raters_.get([&] {
    const bool affords = affords_rater_variance(fit_);
    const Fit measured = affords ? fit_ : coincide::fit(fleiss_kappa(traits_.distance), fit_.data);
    const double unit =
        affords ? curve_.variance() : confidence_curve(measured, {-1, 1}).variance();
    const auto [shared, extra, freedom, skewness] = rater_variance(measured);
    return unit > 0 ? RaterVariance{shared / unit, extra / unit, freedom, skewness}
                    : RaterVariance{1, 0, freedom, 0};
  });
}

// The value if only the share `sound` of the pairs of labels had no guess in them. For an ICC it
// is a single score's reliability that shrinks; Spearman and Brown give the mean's.
double Intervals::diluted(double sound, double guessing) const {
  const auto form = icc_form(fit_);
  const double value = fit_.agreement.value;
  const double k = form && form->average ? anova_table(fit_).components.k : 1;
  return guessing + sound * (value - guessing) / (1 - (1 - sound) * value * (k - 1) / k);
}

// The raters' margin joins the items' in quadrature (Zou and Donner 2008).
Interval Intervals::over_raters(double level, Over over, double guessing) const {
  const double value = fit_.agreement.value;
  const Interval items = over_items(level);
  if (std::isnan(value)) return items;
  const RaterVariance& raters = relative_rater_variance();
  const double z = normal_deviate((1 - level) / 2);
  const double t = student_deviate((1 - level) / 2, raters.degrees_of_freedom);
  // Half of the Cornish-Fisher term for a studentised mean: a few poor raters skew the pool.
  const double skew = std::clamp(raters.skewness * (2 * t * t + 1) / 12, -t / 2, t / 2);
  // With the items fixed, only the noise of their labels is left of the variance over items.
  const bool only_noise = over == Over::raters && 0 < raters.shared && raters.shared < 1;
  const double kept = only_noise ? std::sqrt(raters.shared) : 1;
  const auto margin = [&](double over_items, double deviate) {
    // The second term allows for `extra` being a difference of two estimates.
    const double added = deviate * deviate * raters.extra + (t * t - z * z) * raters.shared;
    return std::hypot(kept * over_items, std::sqrt(std::max(added, 0.0) * curve_.variance()));
  };
  const Range bounds{std::min(range().low, value), range().high};
  Interval interval{std::max(value - margin(value - items.low, t - skew), bounds.low),
                    std::min(value + margin(items.high - value, t + skew), bounds.high)};

  const Buffer<Count>& n_labels = fit_.data->labels_per_rater();
  const auto n_raters = static_cast<double>(std::ssize(n_labels) -
                                            std::count(n_labels.begin(), n_labels.end(), Count{0}));
  if (n_raters < kEnoughRaters) {  // the mid-p limit of the guessers that a small panel can miss
    interval.low = std::min(interval.low, diluted(std::pow(1 - level, 2 / n_raters), guessing));
  }
  return interval;
}

}  // namespace coincide
