#include "inference/confidence.hpp"

#include <cmath>
#include <numbers>

#include "inference/quantiles.hpp"

namespace coincide {
namespace {

struct Evidence {
  double n_units, n_informative;
};
constexpr Evidence kEnoughForBootstrap{100, 20};
constexpr Evidence kEnoughForMoments{200, 50};

// Binding the prior copies the rows, and data with this many distinct ones does without. Rows that
// name raters need more: they can be all different while a rare label is still hardly seen.
constexpr Evidence kProfilesWithoutPrior{5000, 400};
constexpr Evidence kPatternsWithoutPrior{50'000, 1000};

// The unseen extreme item, as a multiple of the leading one for each normal deviate. It was set by
// simulation on lognormal scores.
constexpr double kUnseenLead = 2;

constexpr double kFarthestDrawn = 2.88;  // as a normal deviate; four draws lie beyond it

// Clusters of unequal sizes s are worth (sum s^2)^2 / sum s^4 equal ones at the least. The last
// sum is not kept, and is about (sum s^3)^2 / sum s^2.
ConfidenceCurve condensed_curve(const Fit& fit, const ScoreMoments& moments, Range range) {
  Features n_items{};
  n_items[Feature::item] = 1;
  const PowerSums sizes = moments.power_sums(n_items);
  Moments influence = influence_moments(fit, Linearisation::exact);
  influence.n = std::pow(sizes.second, 3) / (sizes.third * sizes.third);
  ConfidenceCurve curve(fit.agreement.value, influence, range);
  curve.allow_for(tails_of(moments));
  return curve;
}

double quantile(Buffer<double> values, double share) {
  const auto rank = static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), values.begin() + rank, values.end());
  return values.begin()[rank];
}

// The standardised quantile of a gamma distribution with this skewness (Wilson and Hilferty 1931).
double skewed_deviate(double z, double skewness) {
  const double k = std::clamp(skewness, -1.0, 3.0) / 6, x = z - k;
  return x + k * x * x + k * k * x * x * x / 3;
}

}  // namespace

// A pseudo-item's weight is exponential, with the moments 1, 2 and 6.
void ConfidenceCurve::PriorInfluence::add(double chance, double distance) {
  mean += chance * distance;
  square += chance * 2 * distance * distance;
  cube += chance * 6 * distance * distance * distance;
}

ConfidenceCurve::ConfidenceCurve(const Units& units, Range range)
    : ConfidenceCurve(units, sum_rows(*units.statistic).sums, range) {}

ConfidenceCurve::ConfidenceCurve(const Units& units, Sums sums, Range range, Rules rules)
    : value_(units.statistic->evaluate(sums).value),
      n_units_(units.n_units),
      range_(range),
      rules_(rules) {
  if (std::isnan(value_)) return;
  const Statistic& statistic = *units.statistic;
  const Buffer<double> influence = influences(statistic, sums);
  observed_ = central_moments(statistic, influence);
  const auto pseudo_items = choose_pseudo_items(statistic, influence);
  if (variance() == 0 && pseudo_items[0].empty()) {
    allow_for_unseen_disagreement();
  } else if (n_units_ < kEnoughForMoments.n_units ||
             n_informative() < kEnoughForMoments.n_informative ||
             10 * prior_variance() > variance()) {
    draws_ = dirichlet_draws(statistic, pseudo_items);
  }
}

ConfidenceCurve::ConfidenceCurve(double value, const Moments& observed, Range range)
    : value_(value), n_units_(observed.n), range_(range), observed_(observed) {
  if (variance() == 0) allow_for_unseen_disagreement();
}

// Each limit takes the pseudo-items whose influence points its way, in proportion to its size.
BothSides<std::vector<PseudoItem>> ConfidenceCurve::choose_pseudo_items(
    const Statistic& statistic, std::span<const double> influence) {
  const auto centred = [&](size_t row) { return influence[row] - observed_.mean; };
  size_t first = statistic.n_rows();
  double strongest = 0;
  while (first > 0 && statistic.weight(first - 1) == 0) {
    strongest = std::max(strongest, std::abs(centred(--first)));
  }
  BothSides<std::vector<PseudoItem>> pseudo_items;
  BothSides<double> totals{};
  for (size_t row = first; row < statistic.n_rows(); ++row) {
    if (!(std::abs(centred(row)) > 1e-12 * strongest)) continue;  // less is rounding alone
    const size_t side = centred(row) > 0;
    pseudo_items[side].push_back({row, std::abs(centred(row))});
    totals[side] += pseudo_items[side].back().chance;
  }
  for (const size_t side : {0, 1}) {
    for (PseudoItem& pseudo_item : pseudo_items[side]) {
      pseudo_item.chance *= rules_.pseudo_item_chance[side] / totals[side];
      prior_[side].add(pseudo_item.chance, std::abs(centred(pseudo_item.row)));
    }
  }
  return pseudo_items;
}

// No pseudo-item can disagree on a scale of one category, though the next real item may.
void ConfidenceCurve::allow_for_unseen_disagreement() {
  prior_[0].add(rules_.pseudo_item_chance[0], std::clamp(value_ - range_.low, 0.0, 2.0) / n_units_);
}

double ConfidenceCurve::n_informative() const {
  return observed_.fourths > 0 ? observed_.squares * observed_.squares / observed_.fourths : 0;
}

bool ConfidenceCurve::is_thin() const {
  return n_units_ < kEnoughForBootstrap.n_units ||
         n_informative() < kEnoughForBootstrap.n_informative || prior_variance() > variance();
}

// The draws repeat the estimate's own bias, which a shift of the quantile takes back out.
double ConfidenceCurve::margin_by_draws(size_t side, double z) const {
  const double outward = side ? 1 : -1;
  const double bias = draws_->deviation > 1e-12 ? (value_ - draws_->mean) / draws_->deviation : 0;
  const double wanted = rules_.corrects_bias ? z + outward * bias : z;
  const double drawn = std::clamp(wanted, -kFarthestDrawn, kFarthestDrawn);
  const double share = std::erfc(-outward * drawn / std::numbers::sqrt2) / 2;
  const double limit = quantile(draws_->values[side], share);
  const double slope = std::abs(limit - draws_->mean) / kFarthestDrawn;
  return outward * (limit - value_) + (wanted - drawn) * slope;
}

double ConfidenceCurve::margin_by_moments(size_t side, double z) const {
  const PriorInfluence& prior = prior_[side];
  const double total = variance() * n_units_ / (n_units_ - 1) + prior.variance();
  if (!(total > 0)) return 0;
  const double third = (side ? 2 : -2) * observed_.cubes + prior.third_cumulant();
  return prior.mean + std::sqrt(total) * skewed_deviate(z, third / total / std::sqrt(total));
}

// The raters agree on the unseen item for the upper limit, and are at chance for the lower. Its
// effect on log(1 - value) joins the margin's in quadrature.
double ConfidenceCurve::with_tails(size_t side, double z, double margin) const {
  const double share = kUnseenLead * z * (side ? tails_.spread : tails_.disagreement);
  const double rest = 1 - value_, outward = side ? -1 : 1;
  const double effect = std::log1p(share) - (side ? 0 : std::log1p(share * rest));
  if (!(effect > 0 && rest > 0 && rest + outward * margin > 0)) return margin;
  const double joint = std::hypot(std::log1p(outward * margin / rest), effect);
  return rest * std::abs(std::expm1(outward * joint));
}

BothSides<double> ConfidenceCurve::margins_for_tails(double level) const {
  const double z = normal_deviate((1 - level) / 2);
  return {with_tails(0, z, 0), with_tails(1, z, 0)};
}

Interval ConfidenceCurve::interval(double level) const {
  if (std::isnan(value_)) return {kUndefined, kUndefined};
  const Range range{std::min(range_.low, value_), std::max(range_.high, value_)};
  if (!(n_units_ > 1)) return range;
  const double z = normal_deviate((1 - level) / 2);
  const auto margin = [&](size_t side) {
    const double distance = draws_ ? margin_by_draws(side, z) : margin_by_moments(side, z);
    return with_tails(side, z, distance > 0 ? distance * student_ratio(z, n_units_ - 1) : 0);
  };
  const double low = std::min(value_ - margin(0), std::nextafter(value_, range.low));
  const double high = std::max(value_ + margin(1), std::nextafter(value_, range.high));
  return {std::max(low, range.low), std::min(high, range.high)};
}

double pvalue_of(const std::function<Interval(double)>& interval_at, double null) {
  if (std::isnan(interval_at(0.5).low)) return kUndefined;
  double inside = std::log(1e-15), outside = 0;  // logarithms of 1 - level
  for (int step = 0; step < 24; ++step) {
    const double middle = (inside + outside) / 2;
    const auto [low, high] = interval_at(-std::expm1(middle));
    (low <= null && null <= high ? inside : outside) = middle;
  }
  return std::exp(outside);
}

ConfidenceCurve confidence_curve(const Fit& fit, Range range, std::span<const double> scores) {
  if (std::isnan(fit.agreement.value)) return {};
  if (const auto& moments = fit.data->design().moments)
    return condensed_curve(fit, *moments, range);
  const bool pooled = std::holds_alternative<Binder<LabelCount>>(fit.definition.bind);
  const Evidence enough = pooled ? kProfilesWithoutPrior : kPatternsWithoutPrior;
  if (static_cast<double>(fit.items->n_rows()) > enough.n_units) {
    ConfidenceCurve plain(units_of(fit, fit.items), fit.totals.sums, range);
    if (plain.n_informative() >= enough.n_informative) return plain;
  }
  ConfidenceCurve curve(units_of(fit, bind_with_prior(fit)), range);
  if (!scores.empty()) curve.allow_for(tails_of(*fit.data, scores));
  return curve;
}

}  // namespace coincide
