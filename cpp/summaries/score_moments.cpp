#include "summaries/score_moments.hpp"

#include <array>

namespace coincide {
namespace {

constexpr size_t kWidth = Feature::count, kProducts = kWidth * (kWidth + 1) * (kWidth + 2) / 6;
using Features = std::array<double, kWidth>;
using Products = std::array<double, kProducts>;

Features item_features(std::span<const LabelCount> profile, std::span<const double> deviations) {
  const auto m = static_cast<double>(n_labels_in(profile));
  double sum = 0, within = 0;
  for (const auto [code, count] : profile) sum += static_cast<double>(count) * deviations[code];
  if (m == 1) return {1, 0, 0, 0, 0, 0, 0, 0, 0, 1, sum, sum * sum};
  for (const auto [code, count] : profile) {
    const double gap = profile.size() > 1 ? deviations[code] - sum / m : 0;
    within += static_cast<double>(count) * gap * gap;
  }
  return {1, 1, 1, m, m * m, sum, sum * sum / m, within, within / (m - 1), 0, 0, 0};
}

Features cluster_features(std::span<const LabelCount> members, const Profiles& profiles,
                          std::span<const double> deviations) {
  Features total{};
  for (const auto [member, copies] : members) {
    const Features own = item_features(profiles[member], deviations);
    for (size_t i = 0; i < kWidth; ++i) total[i] += static_cast<double>(copies) * own[i];
  }
  total[Feature::unit] = 1;
  total[Feature::paired_unit] = total[Feature::item] > 0 ? 1 : 0;
  return total;
}

void add_products(const Features& f, double weight, Products& sums) {
  std::array<double, kWidth*(kWidth + 1) / 2> pairs;
  for (size_t j = 0, at = 0; j < kWidth; ++j) {
    for (size_t k = j; k < kWidth; ++k) pairs[at++] = f[j] * f[k];
  }
  double* out = sums.data();
  for (size_t i = 0, first = 0; i < kWidth; first += kWidth - i, ++i) {
    const double factor = weight * f[i];
    for (size_t at = first; at < pairs.size(); ++at) *out++ += factor * pairs[at];
  }
}

}  // namespace

Buffer<double> feature_products(const Profiles& profiles, const Profiles* clusters,
                                std::span<const double> deviations) {
  const Profiles& units = clusters ? *clusters : profiles;
  const Split split = Split::fixed(units.size(), kHeavyGrain);
  std::vector<Products> parts(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    Products own{};
    for (size_t row = begin; row < end; ++row) {
      add_products(clusters ? cluster_features(units[row], profiles, deviations)
                            : item_features(units[row], deviations),
                   static_cast<double>(units.weight(row)), own);
    }
    parts[part] = own;
  });
  Buffer<double> total(kProducts, 0.0);
  for (const Products& part : parts) {
    for (size_t i = 0; i < kProducts; ++i) total[i] += part[i];
  }
  return total;
}

}  // namespace coincide
