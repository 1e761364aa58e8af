#include "inference/tails.hpp"

#include <cmath>

namespace coincide {
namespace {

// Times an even share. Normal scores reach 5 with one degree of freedom, and less with more.
constexpr double kUsualLead = 4;
// A sum that rests on this many units has no leader.
constexpr double kManyUnits = 100;

// The mean share of a unit that is picked in proportion to its part of the sum's variance.
double leading_share(const PowerSums& sums) { return sums.third / sums.second / sums.first; }

double excess_share(const PowerSums& sums, const PowerSums& sizes) {
  const double usual =
      std::max(kUsualLead * leading_share(sizes), std::sqrt(sums.second / kManyUnits) / sums.first);
  const double excess = leading_share(sums) - usual;
  return excess > 0 ? excess : 0;  // and not NaN
}

struct Squares {
  double size = 0, spread = 0, disagreement = 0;
};

// `sizes` are of the units' numbers of labels.
Tails excess_shares(const PowerSums& spread, const PowerSums& disagreement,
                    const PowerSums& sizes) {
  return {excess_share(spread, sizes), excess_share(disagreement, sizes)};
}

}  // namespace

Tails tails_of(const ScoreMoments& moments) {
  const Features totals = moments.totals();
  const double mean = totals[Feature::sum] / std::max(totals[Feature::size], 1.0);
  const double scale = 1 / (moments.unit() * moments.unit());
  Features spread{}, disagreement{}, size{};
  spread[Feature::within] = spread[Feature::between] = scale;
  spread[Feature::sum] = -2 * mean * scale;
  spread[Feature::size] = mean * mean * scale;
  disagreement[Feature::within] = disagreement[Feature::variance] = scale;
  size[Feature::size] = 1;
  return excess_shares(moments.power_sums(spread), moments.power_sums(disagreement),
                       moments.power_sums(size));
}

Tails tails_of(const Dataset& data, std::span<const double> scores) {
  const Profiles& profiles = *data.rows<LabelCount>();
  Buffer<Squares> items(profiles.size(), Squares{});
  Buffer<double> means(profiles.size(), 0.0);
  parallel_for(profiles.size(), kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      const auto m = static_cast<double>(n_labels_in(profiles[row]));
      if (m < 2) continue;
      const double first = scores[profiles[row][0].code];
      double sum = 0, squares = 0;
      for (const auto [code, count] : profiles[row]) {
        const double x = scores[code] - first;
        sum += static_cast<double>(count) * x;
        squares += static_cast<double>(count) * x * x;
      }
      const double within = squares - sum * sum / m;
      means[row] = first + sum / m;
      items[row] = {m, within, within * m / (m - 1)};
    }
  });
  double n = 0, mean = 0, total = 0;
  for (size_t row = 0; row < items.size(); ++row) {
    const double n_labels = static_cast<double>(profiles.weight(row)) * items[row].size;
    if (n_labels > 0) n += n_labels, mean += n_labels / n * (means[row] - mean);
  }
  for (size_t row = 0; row < items.size(); ++row) {
    items[row].spread += items[row].size * (means[row] - mean) * (means[row] - mean);
    total += items[row].spread;
  }

  const SharedRows<LabelCount>& clusters = data.clusters<LabelCount>();
  const Profiles& units = clusters ? *clusters : profiles;
  PowerSums spread, disagreement, sizes;
  for (size_t unit = 0; unit < units.size(); ++unit) {
    const LabelCount alone{static_cast<Code>(unit), 1};
    Squares own;
    for (const auto [row, count] : clusters ? units[unit] : std::span(&alone, 1)) {
      const auto copies = static_cast<double>(count);
      own.size += copies * items[row].size;
      own.spread += copies * items[row].spread;
      own.disagreement += copies * items[row].disagreement;
    }
    const auto weight = static_cast<double>(units.weight(unit));
    sizes.add(own.size, weight);
    spread.add(own.spread / total, weight);  // as shares, whose cubes cannot overflow
    disagreement.add(own.disagreement / total, weight);
  }
  return excess_shares(spread, disagreement, sizes);
}

}  // namespace coincide
