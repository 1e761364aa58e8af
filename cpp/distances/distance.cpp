#include "distances/distance.hpp"

#include <numeric>

#include "data/label_counts.hpp"

namespace coincide {
namespace {
constexpr size_t kFewLabels = 8;  // so few that taking every pair beats any bookkeeping

// Calls body(between), without a virtual call a pair for the commonest scored distance.
template <class Body>
double with_inlined(const Distance& distance, Body body) {
  const auto x = distance.squared_scores();
  if (x.empty()) return body([&](Code a, Code b) { return distance.between(a, b); });
  return body([x](Code a, Code b) { return (x[a] - x[b]) * (x[a] - x[b]); });
}

}  // namespace

std::span<const Code> Distance::all_codes() const {
  return all_codes_.get([&] {
    Buffer<Code> codes(n_categories_);
    std::iota(codes.begin(), codes.end(), Code{0});
    return codes;
  });
}

void Distance::spread(std::span<const Code> codes, const double* masses, double* out) const {
  const size_t n = codes.size();
  parallel_for(n, kLightGrain / (n + 1) + 1, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      double total = 0;
      for (size_t j = 0; j < n; ++j) {
        if (masses[j] != 0) total += masses[j] * between(codes[i], codes[j]);
      }
      out[i] = total;
    }
  });
}

double Distance::within(std::span<const LabelCount> profile) const {
  const size_t n = profile.size();
  double total = 0;
  if (is_nominal()) {
    double before = 0;
    for (const LabelCount& entry : profile) {
      total += before * static_cast<double>(entry.count);
      before += static_cast<double>(entry.count);
    }
    return 2 * total;
  }
  const auto over_pairs = [&](auto distance) {
    for (size_t i = 1; i < n; ++i) {
      for (size_t j = 0; j < i; ++j) {
        total += static_cast<double>(profile[i].count) * static_cast<double>(profile[j].count) *
                 distance(profile[i].code, profile[j].code);
      }
    }
    return 2 * total;
  };
  if (n <= kFewLabels) return with_inlined(*this, over_pairs);
  Buffer<Code> codes(n);
  Buffer<double> masses(n), spreads(n);
  for (size_t i = 0; i < n; ++i) {
    codes[i] = profile[i].code;
    masses[i] = static_cast<double>(profile[i].count);
  }
  spread(codes, masses.data(), spreads.data());
  return std::inner_product(masses.begin(), masses.end(), spreads.begin(), 0.0);
}

double Distance::within(std::span<const Label> labels) const {
  const size_t n = labels.size();
  if (n > kFewLabels) {
    Buffer<LabelCount> profile(n);
    return within(
        std::span<const LabelCount>(profile.data(), count_labels(labels, profile.data())));
  }
  const auto over_pairs = [&](auto total, auto distance) {
    for (size_t i = 1; i < n; ++i) {
      for (size_t j = 0; j < i; ++j) total += distance(labels[i].code, labels[j].code);
    }
    return 2.0 * total;
  };
  if (is_nominal()) return over_pairs(0, std::not_equal_to<Code>());
  return with_inlined(*this, [&](auto distance) { return over_pairs(0.0, distance); });
}

double uniform_disagreement(const Distance& distance) {
  const size_t n = distance.n_categories();
  Buffer<double> ones(n, 1.0), spreads(n);
  distance.spread(distance.all_codes(), ones.data(), spreads.data());
  const auto q = static_cast<double>(n);
  return std::accumulate(spreads.begin(), spreads.end(), 0.0) / (q * q) / distance.largest();
}

}  // namespace coincide
