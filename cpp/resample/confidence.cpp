#include "resample/confidence.hpp"

#include <cmath>

#include "resample/normal.hpp"

namespace coincide {
namespace {

constexpr double kSmallestDrawnTail = 0.002;  // beyond it the draws are too few, and are stretched

// Binding the prior copies the rows. Data this large and this informative does without.
constexpr size_t kLargeRows = 50'000;
constexpr double kAmplyInformative = 1000;

double quantile(Buffer<double> values, double share) {
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

// The standardised quantile of a gamma distribution with this skewness (Wilson and Hilferty 1931).
double skewed_deviate(double z, double skewness) {
  const double k = std::clamp(skewness, -1.0, 3.0) / 6, x = z - k;
  return x + k * x * x + k * k * x * x * x / 3;
}

}  // namespace

ConfidenceCurve::ConfidenceCurve(const Units& units, Range range)
    : ConfidenceCurve(units, sum_rows(*units.statistic).sums, range) {}

ConfidenceCurve::ConfidenceCurve(const Units& units, Sums sums, Range range)
    : value_(units.statistic->evaluate(sums).value), n_units_(units.n_units), range_(range) {
  if (std::isnan(value_)) return;
  const Statistic& statistic = *units.statistic;
  const Buffer<double> influence = influences(statistic, sums);
  observed_ = central_moments(statistic, influence);
  const auto guests = invite(statistic, influence);
  const double prior_variance = std::max(prior_[0].variance, prior_[1].variance);
  const bool ample = n_informative() >= 50 && n_units_ >= 200 && 10 * prior_variance <= variance();
  if (!ample && (variance() > 0 || !guests[0].empty())) draws_ = dirichlet_draws(statistic, guests);
}

// Each side's guests are the pseudo-units that pull its way.
BothSides<std::vector<Guest>> ConfidenceCurve::invite(const Statistic& statistic,
                                                      std::span<const double> influence) {
  BothSides<std::vector<Guest>> guests;
  const auto pull = [&](size_t row) { return influence[row] - observed_.mean; };
  const double power = 0.7;
  for (size_t row = statistic.n_rows(); row-- && statistic.weight(row) == 0;) {
    if (std::abs(pull(row)) > 0)
      guests[pull(row) > 0].push_back({row, std::pow(std::abs(pull(row)), power)});
  }
  for (const size_t side : {0, 1}) {
    const double kGuestChance = 0.5;
    double total = 0, moments[3] = {};
    for (const Guest& guest : guests[side]) total += guest.chance;
    for (Guest& guest : guests[side]) {
      guest.chance *= kGuestChance / total;
      const double x = std::abs(pull(guest.row));
      moments[0] += guest.chance * x;  // an exponential weight has the moments 1, 2 and 6
      moments[1] += guest.chance * 2 * x * x;
      moments[2] += guest.chance * 6 * x * x * x;
    }
    const auto [m1, m2, m3] = moments;
    prior_[side] = {m1, m2 - m1 * m1, m3 - 3 * m1 * m2 + 2 * m1 * m1 * m1};
  }
  // With one category no disagreement can be written down, though the next item may hold one.
  if (variance() == 0 && guests[0].empty()) {
    const double x = (value_ - std::max(range_.low, value_ - 1)) / n_units_;
    prior_[0] = {x / 2, 3 * x * x / 4, 7 * x * x * x / 4};
  }
  return guests;
}

double ConfidenceCurve::n_informative() const {
  return observed_.fourths > 0 ? observed_.squares * observed_.squares / observed_.fourths : 0;
}

bool ConfidenceCurve::is_thin() const {
  return n_units_ < 100 || n_informative() < 20 ||
         std::max(prior_[0].variance, prior_[1].variance) > variance();
}

// How far a limit lies from the value.
double ConfidenceCurve::reach(size_t side, double tail) const {
  const double outward = side ? 1 : -1, z = normal_deviate(tail), n = n_units_;
  // Student's allowance for a variance that is itself estimated, from few units.
  const double allowance = student_ratio(z, n - 1) * std::sqrt(n / (n - 1));
  if (draws_) {
    const double drawn_tail = std::max(tail, kSmallestDrawnTail);
    const double limit = quantile((*draws_)[side], side ? 1 - drawn_tail : drawn_tail);
    const double stretch = tail < drawn_tail ? z / normal_deviate(drawn_tail) : 1;
    return outward * (limit - value_) * stretch * std::pow(allowance * std::sqrt((n + 1) / n), 1);
  }
  const Cumulants& prior = prior_[side];
  const double total = variance() + prior.variance, deviation = std::sqrt(total);
  if (!(total > 0)) return 0;
  const double skewness = (2 * outward * observed_.cubes + prior.third) / total / deviation;
  return (prior.mean + deviation * (skewed_deviate(z, skewness))) * allowance;
}

Interval ConfidenceCurve::interval(double level) const {
  if (std::isnan(value_)) return {kUndefined, kUndefined};
  const Range range{std::min(range_.low, value_), std::max(range_.high, value_)};
  if (!(n_units_ > 1)) return range;
  const auto outward = [&](size_t side) {
    const double distance = reach(side, (1 - level) / 2);
    return distance > 0 ? distance : 0;
  };
  const double low = std::min(value_ - outward(0), std::nextafter(value_, range.low));
  const double high = std::max(value_ + outward(1), std::nextafter(value_, range.high));
  return {std::max(low, range.low), std::min(high, range.high)};
}

double ConfidenceCurve::pvalue(double null) const {
  return pvalue_of([&](double level) { return interval(level); }, null);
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

ConfidenceCurve confidence_curve(const Fit& fit, Range range) {
  if (std::isnan(fit.agreement.value)) return {};
  if (fit.items->n_rows() >= kLargeRows) {
    ConfidenceCurve plain(units_of(fit, fit.items), fit.totals.sums, range);
    if (plain.n_informative() >= kAmplyInformative) return plain;
  }
  return ConfidenceCurve(units_of(fit, bind_with_prior(fit)), range);
}

}  // namespace coincide
