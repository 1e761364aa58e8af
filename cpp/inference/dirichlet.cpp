// Dirichlet weights are independent gamma variables over their total. No random number is drawn
// for them: each row reads one shuffled table of quantiles from its own starting place. So a row
// meets every quantile exactly once, as in a Latin hypercube, and the loops over draws vectorise.
#include "inference/dirichlet.hpp"

#include <cmath>
#include <numeric>

#include "inference/merged_terms.hpp"
#include "inference/quantiles.hpp"
#include "inference/random.hpp"
#include "platform/lazy.hpp"

namespace coincide {
namespace {

constexpr size_t kDraws = 2048;
constexpr size_t kBatch = 128;
constexpr size_t kMostRows = 1024;
constexpr size_t kDrawBudget = 5000;  // nanoseconds

struct Quantiles {
  // Twice over, so that a run from any starting place is contiguous.
  Buffer<double> exponential = Buffer<double>(2 * kDraws), normal = exponential;
  std::vector<size_t> starts;

  Quantiles() : starts(shuffled(0)) {
    const std::vector<size_t> ranks = shuffled(1);
    for (size_t i = 0; i < kDraws; ++i) {
      const double tail = (static_cast<double>(ranks[i]) + 0.5) / kDraws;
      exponential[i] = exponential[i + kDraws] = -std::log(tail);
      normal[i] = normal[i + kDraws] = normal_deviate(tail);
    }
  }

  static std::vector<size_t> shuffled(std::uint64_t stream) {
    std::vector<size_t> order(kDraws);
    std::iota(order.begin(), order.end(), 0);
    Random random(0, stream);
    for (size_t i = kDraws; i > 1; --i) std::swap(order[i - 1], order[random.next() % i]);
    return order;
  }

  // A batch of the gamma variables of a row. Past shape 1, by Wilson and Hilferty's (1931) cube.
  void gammas(size_t row, Count shape, size_t first_draw, double* out) const {
    const size_t start = starts[row] + first_draw;
    if (shape == 1) return void(std::copy_n(&exponential[start], kBatch, out));
    const double n = static_cast<double>(shape), mean = 1 - 1 / (9 * n), sd = std::sqrt(1 - mean);
    for (size_t i = 0; i < kBatch; ++i) {
      const double root = mean + sd * normal[start + i];
      out[i] = n * root * root * root;
    }
  }
};

const Quantiles& quantiles() {
  static const Lazy<Quantiles> table;
  return table.get([] { return Quantiles(); });
}

// Deals one side's pseudo-items to the draws, each to its share of them.
class PseudoItemDealer {
 public:
  PseudoItemDealer(const std::vector<PseudoItem>& pseudo_items, TermMerger& merger) {
    double passed = 0;
    for (const PseudoItem& pseudo_item : pseudo_items) {
      passed += pseudo_item.chance;
      item_of_draw_.resize(static_cast<size_t>(passed * kDraws + 0.5), terms_.size());
      merger.add(pseudo_item.row, 1);
      merger.end_row(terms_);
    }
  }
  std::span<const Term> terms(size_t draw) const {
    return draw < item_of_draw_.size() ? terms_[item_of_draw_[draw]] : std::span<const Term>();
  }

 private:
  Rows<Term> terms_;
  std::vector<size_t> item_of_draw_;
};

std::optional<Rows<Term>> observed_rows(const Statistic& statistic, TermMerger& merger) {
  const size_t fixed_cost = 2 * (statistic.cost() + statistic.n_sums());
  Rows<Term> rows;
  for (size_t row = 0; row < statistic.n_rows(); ++row) {
    if (statistic.weight(row) == 0 || statistic.n_labels(row) == 0) continue;
    merger.add(row, 1);
    merger.end_row(rows);
    rows.weights.push_back(statistic.weight(row));
    if (rows.size() > kMostRows || fixed_cost + rows.entries.size() / 2 > kDrawBudget) return {};
  }
  return rows;
}

}  // namespace

std::optional<Draws> dirichlet_draws(const Statistic& statistic,
                                     const BothSides<std::vector<PseudoItem>>& pseudo_items) {
  TermMerger merger(statistic);
  const std::optional<Rows<Term>> rows = observed_rows(statistic, merger);
  if (!rows) return {};
  const BothSides<PseudoItemDealer> lists{PseudoItemDealer(pseudo_items[0], merger),
                                          PseudoItemDealer(pseudo_items[1], merger)};
  const auto n = static_cast<double>(std::reduce(rows->weights.begin(), rows->weights.end()));

  Draws draws;
  Buffer<double> plain;
  Buffer<double> batch(statistic.n_sums() * kBatch), sums(statistic.n_sums());
  for (size_t first = 0; first < kDraws; first += kBatch) {
    double weights[kBatch], totals[kBatch] = {};
    std::fill(batch.begin(), batch.end(), 0.0);
    for (size_t row = 0; row < rows->size(); ++row) {
      quantiles().gammas(row, rows->weight(row), first, weights);
      for (size_t i = 0; i < kBatch; ++i) totals[i] += weights[i];
      for (const auto [sum, amount] : (*rows)[row]) {
        double* out = &batch[sum * kBatch];
        for (size_t i = 0; i < kBatch; ++i) out[i] += amount * weights[i];
      }
    }
    quantiles().gammas(kMostRows, 1, first, weights);
    for (size_t i = 0; i < kBatch; ++i) {
      const auto evaluate = [&](std::span<const Term> pseudo_item) {
        const double scale = n / (totals[i] + (pseudo_item.empty() ? 0 : weights[i]));
        for (size_t sum = 0; sum < sums.size(); ++sum) sums[sum] = scale * batch[sum * kBatch + i];
        for (const auto [sum, amount] : pseudo_item) sums[sum] += scale * weights[i] * amount;
        return statistic.evaluate(sums).value;
      };
      const double alone = evaluate({});
      if (std::isfinite(alone)) plain.push_back(alone);
      for (const size_t side : {0, 1}) {
        const auto pseudo_item = lists[side].terms(first + i);
        const double value = pseudo_item.empty() ? alone : evaluate(pseudo_item);
        if (!std::isnan(value)) draws.values[side].push_back(value);
      }
    }
  }
  if (std::min({plain.size(), draws.values[0].size(), draws.values[1].size()}) < kDraws / 2)
    return {};
  const auto n_plain = static_cast<double>(plain.size());
  draws.mean = std::accumulate(plain.begin(), plain.end(), 0.0) / n_plain;
  for (const double value : plain) draws.deviation += (value - draws.mean) * (value - draws.mean);
  draws.deviation = std::sqrt(draws.deviation / n_plain);
  return draws;
}

}  // namespace coincide
