#include "inference/units.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "coefficients/regroup.hpp"
#include "inference/influence.hpp"
#include "inference/prior.hpp"

namespace coincide {
namespace {

struct Clustering {
  double n_units;
  double copies;  // of an item that a cluster is worth
};

// The sums over clusters of their sizes to the powers 0 to 4.
using SizePowers = std::array<double, 5>;

// Satterthwaite's count, where a cluster of s items has the variance s + correlation * s (s - 1).
double equivalent_clusters(const SizePowers& sizes, double correlation) {
  const double a = 1 - correlation, b = correlation, total = a * sizes[1] + b * sizes[2];
  return total * total / (a * a * sizes[2] + 2 * a * b * sizes[3] + b * b * sizes[4]);
}

// A cluster is worth the design effect in copies of an item. That is estimated from the clusters
// that move the value; the fewer they are, the closer it stays to a whole cluster of copies.
Clustering measure(const Statistic& items, const Profiles& clusters, size_t items_per_pseudo_unit) {
  const Buffer<double> influence = influences(items, sum_rows(items).sums);
  const double mean = central_moments(items, influence).mean;
  SizePowers sizes{};
  double separate = 0, together = 0, fourths = 0;
  for (size_t cluster = 0; cluster < clusters.size(); ++cluster) {
    double size = 0, total = 0, squares = 0;
    for (const auto [row, count] : clusters[cluster]) {
      if (items.n_labels(row) == 0) continue;
      const double copies = static_cast<double>(count), deviation = influence[row] - mean;
      size += items.n_labels(row) > 1 ? copies : 0;
      total += copies * deviation;
      squares += copies * deviation * deviation;
    }
    const auto weight = static_cast<double>(clusters.weight(cluster));
    double power = size > 0 ? weight : 0;
    for (double& sum : sizes) sum += std::exchange(power, power * size);
    separate += weight * squares;
    together += weight * total * total;
    fourths += weight * total * total * total * total;
  }
  const double size = sizes[1] / sizes[0] / static_cast<double>(items_per_pseudo_unit);
  if (!(size > 1)) return {equivalent_clusters(sizes, 0), 1};
  if (!(fourths > 0)) return {equivalent_clusters(sizes, 0), size};
  const double effect = std::clamp(together / separate, 1.0, size);
  const double n_moving = together * together / fourths;
  return {equivalent_clusters(sizes, (effect - 1) / (size - 1)),
          effect + (size - effect) / (1 + n_moving)};
}

// Only items with two labels count towards n_units.
Units item_units(SharedStatistic items) {
  Count n_pairable = 0;
  for (size_t row = 0; row < items->n_rows(); ++row) {
    if (items->n_labels(row) > 1) n_pairable += items->weight(row);
  }
  return {std::move(items), static_cast<double>(n_pairable)};
}

}  // namespace

SharedStatistic bind_with_prior(const Fit& fit) {
  const Design& design = fit.data->design();
  return std::visit(
      [&]<class Entry>(const Binder<Entry>& binder) {
        auto rows = with_pseudo_items(*fit.data->rows<Entry>(), design.n_categories);
        return bind_rows(binder, share(std::move(rows)), design.mirror);
      },
      fit.definition.bind);
}

Units cluster_units(SharedStatistic items, const Profiles& clusters, const Profiles& pseudo_units) {
  const auto [n_units, copies] =
      measure(*items, clusters, pseudo_units.size() ? pseudo_units[0].size() : 1);
  Profiles all = clusters;
  all.weights.resize(all.size(), 1);
  for (size_t unit = 0; unit < pseudo_units.size(); ++unit) {
    for (const LabelCount& member : pseudo_units[unit]) {
      all.entries.push_back({member.code, static_cast<Count>(std::llround(copies))});
    }
    all.end_row();
    all.weights.push_back(0);
  }
  return {by_cluster(std::move(items), share(std::move(all))), n_units};
}

Units units_of(const Fit& fit, SharedStatistic items) {
  if (!fit.data->has_clusters()) return item_units(std::move(items));
  Profiles pseudo_units;
  for (auto row = static_cast<Code>(fit.items->n_rows()); row < items->n_rows(); ++row) {
    pseudo_units.entries.push_back({row, 1});
    pseudo_units.end_row();
  }
  const SharedRows<LabelCount> clusters =
      std::visit([&]<class Entry>(const Binder<Entry>&) { return fit.data->clusters<Entry>(); },
                 fit.definition.bind);
  return cluster_units(std::move(items), *clusters, pseudo_units);
}

}  // namespace coincide
