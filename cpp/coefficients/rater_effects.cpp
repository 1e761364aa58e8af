#include "coefficients/rater_effects.hpp"

#include <numeric>

#include "platform/sum_tables.hpp"

namespace coincide {
namespace {

using Raters = std::vector<RaterEffects::Rater>;

// Well-mixed crowds converge in tens of steps. Only a chain of thousands of raters reaches this
// cap, and by then the residual sum of squares is settled far inside its sampling error.
constexpr size_t kMaxSteps = 2000;

template <class Body>  // body(labels, weight)
void for_each_item(const Items& items, size_t begin, size_t end, Body body) {
  for_blocks(begin, end, [&](size_t first, size_t n) {
    for (size_t row = first; row < first + n; ++row) {
      if (items[row].empty() || items.weight(row) == 0) continue;
      body(items[row], static_cast<double>(items.weight(row)));
    }
  });
}

template <class Body>
void for_each_item(const Items& items, Body body) {
  for_each_item(items, 0, items.size(), body);
}

size_t count_links(const Items& items, size_t n_raters) {
  std::vector<RaterId> parent(n_raters);
  std::iota(parent.begin(), parent.end(), RaterId{0});
  const auto root = [&](RaterId rater) {
    while (parent[rater] != rater) rater = parent[rater] = parent[parent[rater]];
    return rater;
  };
  size_t n_links = 0;
  for_each_item(items, [&](std::span<const Label> labels, double) {
    if (n_links + 1 == n_raters) return;
    const RaterId first = root(labels[0].rater);
    for (const Label& label : labels) {
      const RaterId other = root(label.rater);
      n_links += other != first;
      parent[other] = first;
    }
  });
  return n_links;
}

// For each rater, the sum of value(label) less its mean over the item.
template <class Value>
Buffer<double> sum_deviations(const Items& items, size_t n_raters, Value value) {
  return sum_tables(items.size(), n_raters, [&](size_t begin, size_t end, double* out) {
    for_each_item(items, begin, end, [=](std::span<const Label> labels, double weight) {
      double total = 0;
      for (const Label& label : labels) total += value(label);
      const double mean = total / static_cast<double>(labels.size());
      for (const Label& label : labels) out[label.rater] += weight * (value(label) - mean);
    });
  });
}

// Preconditioned conjugate gradients on the normal equations, with the item effects absorbed.
void solve_offsets(const Items& items, const Scores& scores, Raters& raters) {
  const size_t n = raters.size();
  const auto centred = [&](const Label& label) {
    return scores[label.code] - raters[label.rater].mean;
  };
  double squares = 0;
  for_each_item(items, [&](std::span<const Label> labels, double weight) {
    for (const Label& label : labels) squares += weight * centred(label) * centred(label);
  });
  Buffer<double> rest = sum_deviations(items, n, centred), direction(n, 0.0);
  const auto scaled = [&](size_t j) {
    return raters[j].information > 0 ? rest[j] / raters[j].information : 0;
  };
  double before = 1;
  for (size_t step = 0; step < kMaxSteps; ++step) {
    checkpoint();
    double size = 0;
    for (size_t j = 0; j < n; ++j) size += rest[j] * scaled(j);
    if (!(size > 1e-22 * squares)) return;
    for (size_t j = 0; j < n; ++j) direction[j] = scaled(j) + size / before * direction[j];
    before = size;
    const Buffer<double> image = sum_deviations(
        items, n, [of = direction.data()](const Label& label) { return of[label.rater]; });
    const double curvature = std::inner_product(image.begin(), image.end(), direction.begin(), 0.0);
    if (!(curvature > 0)) return;
    for (size_t j = 0; j < n; ++j) {
      raters[j].offset += size / curvature * direction[j];
      rest[j] -= size / curvature * image[j];
    }
  }
}

}  // namespace

RaterEffects::RaterEffects(const Items& items, const Scores& scores) {
  RaterId last = 0;
  for (const Label& label : items.entries) last = std::max(last, label.rater);
  raters.resize(size_t{last} + 1);
  std::vector<double> totals(raters.size(), 0.0);  // from a first score, so constants stay exact
  for_each_item(items, [&](std::span<const Label> labels, double weight) {
    const auto n = static_cast<double>(labels.size());
    const double information = weight * (1 - 1 / n);
    n_items += weight;
    n_scores += weight * n;
    for (const auto [id, code] : labels) {
      Rater& rater = raters[id];
      if (rater.n_scores == 0) rater.mean = scores[code];
      rater.n_scores += weight;
      rater.information += information;
      totals[id] += weight * (scores[code] - rater.mean);
    }
  });
  for (size_t id = 0; id < raters.size(); ++id) {
    if (raters[id].n_scores == 0) continue;
    raters[id].mean += totals[id] / raters[id].n_scores;
    ++n_raters;
  }
  n_groups = 1;
  if (is_complete()) return;  // the raters' means are their effects
  n_groups = n_raters - static_cast<double>(count_links(items, raters.size()));
  solve_offsets(items, scores, raters);
}

}  // namespace coincide
