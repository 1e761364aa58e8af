#include "summaries/condense.hpp"

#include <cmath>
#include <numeric>

namespace coincide {
namespace {

constexpr size_t kWidth = Feature::count, kProducts = kWidth * (kWidth + 1) * (kWidth + 2) / 6;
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

// With d added to each of m deviations, S gains m d, and S^2 / m gains 2 d S + m d^2.
void add_rebased(ScoreMoments part, ScoreMoments& total) {
  const double d = (part.origin - total.origin) / total.unit();
  const Features from = part.scales(), to = total.scales();
  for (int axis = 0; axis < 3; ++axis) {  // each turn changes the last axis and puts it first
    const auto before = part.products;
    for (size_t i = 0; i < kWidth; ++i) {
      for (size_t j = 0; j < kWidth; ++j) {
        Features f = before[i][j];
        for (size_t k = 0; k < kWidth; ++k) f[k] *= from[k] / to[k];
        f[Feature::between] += d * (2 * f[Feature::sum] + d * f[Feature::size]);
        f[Feature::sum] += d * f[Feature::size];
        f[Feature::single_square] += d * (2 * f[Feature::single_sum] + d * f[Feature::single]);
        f[Feature::single_sum] += d * f[Feature::single];
        for (size_t k = 0; k < kWidth; ++k) part.products[k][i][j] = f[k];
      }
    }
  }
  for (size_t i = 0; i < kWidth; ++i) {
    for (size_t j = 0; j < kWidth; ++j) {
      for (size_t k = 0; k < kWidth; ++k) total.products[i][j][k] += part.products[i][j][k];
    }
  }
}

// Of the scores that can be paired, if there are any.
double mean_score(std::span<const ScoreMoments> parts) {
  const bool paired = std::any_of(parts.begin(), parts.end(), [](const ScoreMoments& part) {
    return part.totals()[Feature::size] > 0;
  });
  double n = 0, total = 0;
  for (const ScoreMoments& part : parts) {
    const Features f = part.totals();
    const double size = f[paired ? Feature::size : Feature::single];
    n += size;
    total +=
        f[paired ? Feature::sum : Feature::single_sum] + size * (part.origin - parts[0].origin);
  }
  return parts[0].origin + total / n;
}

template <class Body>
void for_each_triple(Body body) {
  for (size_t i = 0; i < kWidth; ++i) {
    for (size_t j = i; j < kWidth; ++j) {
      for (size_t k = j; k < kWidth; ++k) body(i, j, k);
    }
  }
}

}  // namespace

// Deviations from the median stay small, so a large offset does not cancel the variance away.
ScoreMoments condense(const Dataset& data, std::span<const double> scores) {
  Buffer<Count> below = data.labels_per_category();
  if (scores.size() != below.size()) throw std::logic_error("not one score a category");
  std::partial_sum(below.begin(), below.end(), below.begin());
  const auto median = std::upper_bound(below.begin(), below.end() - 1, below.back() / 2);
  const auto [low, high] = std::minmax_element(scores.begin(), scores.end());
  ScoreMoments moments{scores.begin()[median - below.begin()], *low, *high, data.has_clusters()};
  Buffer<double> deviations(scores.begin(), scores.end());
  const double unit = moments.unit();
  for (double& score : deviations) score = (score - moments.origin) / unit;
  const Profiles* clusters = data.clusters<LabelCount>().get();
  unpack_products(feature_products(*data.rows<LabelCount>(), clusters, deviations), moments);
  return moments;
}

ScoreMoments add_moments(std::span<const ScoreMoments> parts) {
  ScoreMoments total{0, HUGE_VAL, -HUGE_VAL, parts[0].clustered};
  for (const ScoreMoments& part : parts) {
    total.low = std::min(total.low, part.low);
    total.high = std::max(total.high, part.high);
  }
  total.origin = total.low < total.high ? mean_score(parts) : total.low;
  for (const ScoreMoments& part : parts) add_rebased(part, total);
  return total;
}

Buffer<double> pack_products(const ScoreMoments& moments) {
  Buffer<double> packed;
  for_each_triple(
      [&](size_t i, size_t j, size_t k) { packed.push_back(moments.products[i][j][k]); });
  return packed;
}

void unpack_products(std::span<const double> packed, ScoreMoments& moments) {
  if (packed.size() != kProducts) throw InputError("its moments are inconsistent");
  auto next = packed.begin();
  auto& p = moments.products;
  for_each_triple([&](size_t i, size_t j, size_t k) {
    p[i][j][k] = p[i][k][j] = p[j][i][k] = p[j][k][i] = p[k][i][j] = p[k][j][i] = *next++;
  });
}

}  // namespace coincide
