#include "coefficients/chance.hpp"

#include <cmath>

#include "coefficients/cohen.hpp"
#include "distances/distances.hpp"

namespace coincide {
namespace {

using Shares = Buffer<double>;

Shares to_shares(Sums counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  Shares shares(counts.begin(), counts.end());
  for (double& share : shares) share /= total;
  return shares;
}

double mean_of(const Shares& shares, const Buffer<double>& values) {
  return std::inner_product(shares.begin(), shares.end(), values.begin(), 0.0);
}

Buffer<double> spread_of(const Distance& distance, const Shares& shares) {
  Buffer<double> spreads(shares.size());
  distance.spread(distance.all_codes(), shares.data(), spreads.data());
  return spreads;
}

// Under independence kappa moves only with the interaction: the distance between two labels, less
// the part that each explains alone. This is its variance over the squared mean distance.
double relative_interaction(const Distance& distance, const Shares& first, const Shares& second) {
  const size_t q = first.size();
  const auto by_row = spread_of(distance, second),
             by_column = spread_of(distance.transposed(), first);
  const double mean = mean_of(first, by_row);
  double variance = 0;
  if (!distance.squared_scores().empty()) {  // the interaction is -2 (x - mean x) (y - mean y)
    variance = mean_of(first, spread_of(distance, first)) * mean_of(second, by_row);
  } else if (distance.is_nominal()) {  // the distance is its own square
    double explained = 0;
    for (size_t a = 0; a < q; ++a) {
      explained += first[a] * by_row[a] * by_row[a] + second[a] * by_column[a] * by_column[a];
    }
    const double rest = mean + mean * mean - explained;
    variance = rest > 1e-14 * mean ? rest : 0;
  } else {
    if (q > kMaxPairwiseCategories) return kUndefined;
    for (Code a = 0; a < q; ++a) {
      if (a % 64 == 0) checkpoint();
      for (Code b = 0; first[a] > 0 && b < q; ++b) {
        const double interaction = distance.between(a, b) - by_row[a] - by_column[b] + mean;
        variance += first[a] * second[b] * interaction * interaction;
      }
    }
    if (variance < 1e-28 * mean * mean) variance = 0;
  }
  return variance / (mean * mean);
}

}  // namespace

// Fleiss, Cohen and Everitt (1969).
double cohen_null_variance(const Distance& distance, Sums cohen_sums) {
  const auto [first, second] = Cohen::margins(cohen_sums);
  if (first.size() != distance.n_categories()) throw std::logic_error("not these weights' sums");
  return relative_interaction(distance, to_shares(first), to_shares(second)) /
         Cohen::n_items(cohen_sums);
}

// Fleiss, Nee and Landis (1979), item by item so that their sizes may differ. An item with one
// label would move the chance term alone, which the formula has no place for.
double fleiss_null_variance(const Distance& distance, const Profiles& profiles) {
  Buffer<double> masses(distance.n_categories(), 0.0);
  double n = 0, reciprocal_pairs = 0;
  for (size_t row = 0; row < profiles.size(); ++row) {
    const auto m = static_cast<double>(n_labels_in(profiles[row]));
    const auto weight = static_cast<double>(profiles.weight(row));
    if (m == 0) continue;
    if (m == 1) return kUndefined;
    n += weight;
    reciprocal_pairs += weight * 2 / (m * (m - 1));
    for (const auto [code, count] : profiles[row]) {
      masses.at(code) += weight * static_cast<double>(count) / m;
    }
  }
  const Shares shares = to_shares(masses);
  return relative_interaction(distance, shares, shares) * reciprocal_pairs / (n * n);
}

MarginIndices margin_indices(Sums cohen_sums) {
  const auto [first, second] = Cohen::margins(cohen_sums);
  const double n = Cohen::n_items(cohen_sums), q = static_cast<double>(first.size());
  double unevenness = 0, forced = 0, expected = 0;  // the last two are disagreements
  for (size_t code = 0; code < first.size(); ++code) {
    unevenness += std::pow((first[code] + second[code]) / (2 * n) - 1 / q, 2);
    forced += std::abs(first[code] - second[code]) / (2 * n);
    expected += first[code] * (n - second[code]) / (n * n);
  }
  return {q > 1 ? std::sqrt(unevenness * q / (q - 1)) : kUndefined, forced,
          expected > 0 ? 1 - forced / expected : kUndefined};
}

Repeats count_repeats(const Profiles& profiles, size_t n_categories) {
  Repeats repeats{Buffer<double>(n_categories, 0.0), Buffer<double>(n_categories, 0.0)};
  for (size_t row = 0; row < profiles.size(); ++row) {
    const auto m = static_cast<double>(n_labels_in(profiles[row]));
    if (m < 2) continue;
    for (const auto [code, count] : profiles[row]) {
      const double labels = static_cast<double>(profiles.weight(row) * count);
      repeats.labels[code] += labels;
      repeats.repeated[code] += labels * static_cast<double>(count - 1) / (m - 1);
    }
  }
  return repeats;
}

}  // namespace coincide
