#include "coefficients/margin.hpp"

namespace coincide {
namespace {

// Moments are taken about a typical score, so that a large offset does not cancel the variance
// away. Rows are ordered by label, so this is the median of the pairable items' lowest labels.
double typical_score(const Profiles& profiles, std::span<const double> scores) {
  const auto pairable_weight = [&](size_t row) {
    const auto profile = profiles[row];
    const bool pairable = profile.size() > 1 || (!profile.empty() && profile[0].count > 1);
    return pairable ? profiles.weight(row) : 0;
  };
  // A sample will do, unless it could miss the only rows that pair.
  size_t step = profiles.size() / kBlock + 1;
  for (size_t row = 0; step > 1 && row < profiles.size(); row += step) {
    if (pairable_weight(row) == 0) step = 1;
  }
  Count total = 0, before = 0;
  for (size_t row = 0; row < profiles.size(); row += step) total += pairable_weight(row);
  for (size_t row = 0; row < profiles.size(); row += step) {
    before += pairable_weight(row);
    if (2 * before > total) return scores[profiles[row][0].code];
  }
  return scores[0];
}

}  // namespace

Margin::Margin(SharedDistance distance, const Profiles& profiles, size_t first)
    : distance_(std::move(distance)), scores_(distance_->squared_scores()), first_(first) {
  if (!scores_.empty()) origin_ = typical_score(profiles, scores_);
}

void Margin::add(std::span<const LabelCount> profile, double mass, Terms& terms) const {
  if (scores_.empty()) {
    Term* out = terms.extend(profile.size());
    for (const auto [code, count] : profile) {
      *out++ = {static_cast<Offset>(first_ + code), mass * static_cast<double>(count)};
    }
    return;
  }
  double moments[3] = {};
  for (const auto [code, count] : profile) {
    const double x = scores_[code] - origin_, n = static_cast<double>(count);
    moments[0] += n;
    moments[1] += n * x;
    moments[2] += n * x * x;
  }
  for (size_t power = 0; power < 3; ++power) terms.add(first_ + power, mass * moments[power]);
}

Margin::Pool Margin::measure(Sums sums) const {
  const double* own = sums.data() + first_;
  if (!scores_.empty()) {
    const double squares = own[0] * own[2], excess = squares - own[1] * own[1];
    return {own[0], excess > 1e-13 * squares ? 2 * excess : 0};  // less is rounding alone
  }
  const size_t n = distance_->n_categories();
  Buffer<double> spreads(n);
  distance_->spread(distance_->all_codes(), own, spreads.data());
  Pool pool{0, 0};
  for (size_t code = 0; code < n; ++code) {
    pool.mass += own[code];
    pool.pairs += own[code] * spreads[code];
  }
  return pool;
}

void Margin::differentiate(Sums sums, double by_mass, double by_pairs, Gradient gradient) const {
  const double* own = sums.data() + first_;
  double* out = gradient.data() + first_;
  if (!scores_.empty()) {
    out[0] = by_mass + by_pairs * 2 * own[2];
    out[1] = by_pairs * -4 * own[1];
    out[2] = by_pairs * 2 * own[0];
    return;
  }
  distance_->spread(distance_->all_codes(), own, out);
  for (size_t code = 0; code < distance_->n_categories(); ++code) {
    out[code] = by_mass + by_pairs * 2 * out[code];
  }
}

}  // namespace coincide
