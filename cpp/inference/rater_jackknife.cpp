#include "inference/rater_jackknife.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "data/assemble.hpp"
#include "inference/label_effects.hpp"
#include "platform/sum_tables.hpp"

namespace coincide {
namespace {

constexpr size_t kMostSumsAtOnce = size_t{1} << 22;

constexpr size_t kEvaluationBudget = 100'000'000;  // nanoseconds
constexpr double kLongestLeaveOut = 4e9;           // nanoseconds
constexpr size_t kMostPatternEntries = size_t{1} << 21;

// With more raters than this, a rater's effect is as good as linear in the sums.
constexpr double kManyRaters = 500;

// Raters go in batches only if a table of raters by sums would be too large.
template <class Entry>
Buffer<double> values_without(const LabelEffects<Entry>& effects, const Dataset& data) {
  const Statistic& statistic = *effects.statistic;
  const Items& items = *data.items();
  const size_t width = statistic.n_sums(), batch = std::max<size_t>(1, kMostSumsAtOnce / width);
  Buffer<double> values(data.design().n_raters);
  for (size_t first = 0; first < values.size(); first += batch) {
    const size_t n = std::min(batch, values.size() - first);
    Buffer<double> taken =
        sum_tables(items.size(), n * width, [&](size_t begin, size_t end, double* table) {
          for (size_t item = begin; item < end; ++item) {
            if (item % kLightGrain == 0) checkpoint();
            effects.read_ahead(item);
            const auto weight = static_cast<double>(items.weight(item));
            effects.for_each_label(item, [&](RaterId rater, size_t slot) {
              if (rater - first >= n) return;
              double* own = table + (rater - first) * width;
              for (const auto [sum, amount] : effects.taken[slot]) own[sum] += weight * amount;
            });
          }
        });
    parallel_for(n, 200'000 / statistic.cost() + 1, [&](size_t begin, size_t end) {
      for (size_t rater = begin; rater < end; ++rater) {
        const std::span<double> rest(&taken[rater * width], width);
        for (size_t sum = 0; sum < width; ++sum) {
          const double left = effects.sums[sum] - rest[sum];
          rest[sum] = std::abs(left) > 1e-12 * std::abs(rest[sum]) ? left : 0;  // else rounding
        }
        values[first + rater] = statistic.evaluate(rest).value;
      }
    });
  }
  return values;
}

// The first-order fall in the value when a label of each slot is removed.
template <class Entry>
Buffer<double> slot_influences(const LabelEffects<Entry>& effects) {
  Buffer<double> gradient(effects.sums.size(), 0.0), influence(effects.taken.size(), 0.0);
  effects.statistic->evaluate(effects.sums, gradient);
  for (size_t slot = 0; slot < influence.size(); ++slot) {
    for (const auto [sum, amount] : effects.taken[slot]) influence[slot] += gradient[sum] * amount;
  }
  return influence;
}

// For each rater, the sum of their influences on each item or cluster, then the sum of squares.
template <class Entry>
Buffer<double> rater_influences(const LabelEffects<Entry>& effects, const Dataset& data) {
  const Buffer<double> influence = slot_influences(effects);
  const Design& design = data.design();
  const size_t n_items = data.n_item_ids(), size = 2 * design.n_raters;
  if (design.cluster_of_item.empty()) {
    return sum_tables(n_items, size, [&](size_t begin, size_t end, double* table) {
      for (size_t item = begin; item < end; ++item) {
        effects.read_ahead(item);
        effects.for_each_label(item, [&](size_t rater, size_t slot) {
          table[2 * rater] += influence[slot];
          table[2 * rater + 1] += influence[slot] * influence[slot];
        });
      }
    });
  }
  Buffer<Code> ids(n_items);
  std::iota(ids.begin(), ids.end(), 0);
  const Items members = assemble({design.cluster_of_item, {}, ids, design.n_clusters, 0}).items;
  return sum_tables(members.size(), size, [&](size_t begin, size_t end, double* table) {
    Buffer<double> within(design.n_raters, 0.0);
    for (size_t cluster = begin; cluster < end; ++cluster) {
      for (const Label& item : members[cluster]) {
        effects.for_each_label(
            item.code, [&](size_t rater, size_t slot) { within[rater] += influence[slot]; });
      }
      for (const Label& item : members[cluster]) {
        for (const Label& label : (*data.items())[item.code]) {
          const double total = std::exchange(within[label.rater], 0.0);
          table[2 * size_t{label.rater}] += total;
          table[2 * size_t{label.rater} + 1] += total * total;
        }
      }
    }
  });
}

struct Spread {
  double squares = 0, cubes = 0, fourths = 0;

  explicit Spread(const Buffer<double>& values) {
    const double mean =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    for (const double value : values) {
      const double square = (value - mean) * (value - mean);
      squares += square;
      cubes += square * (value - mean);
      fourths += square * square;
    }
  }
};

// Two labels covary if they share a rater. The jackknife over raters counts all such pairs, and
// those within an item or cluster are `shared` (Cameron, Gelbach and Miller 2011).
template <class Entry>
RaterVariance split_variance(const LabelEffects<Entry>& effects, const Dataset& data) {
  const Buffer<double> table = rater_influences(effects, data);
  std::vector<size_t> raters;
  Buffer<double> falls;
  double shared = 0;
  for (size_t rater = 0; rater < data.design().n_raters; ++rater) {
    if (table[2 * rater + 1] == 0 && data.labels_per_rater()[rater] == 0) continue;
    raters.push_back(rater);
    falls.push_back(table[2 * rater]);
    shared += table[2 * rater + 1];
  }
  const auto n = static_cast<double>(raters.size());
  Spread spread(falls);
  if (!(spread.squares > 0)) return {shared, 0, n - 1, 0};
  if (n <= kManyRaters && data.design().n_raters <= kEvaluationBudget / effects.statistic->cost()) {
    const Buffer<double> without = values_without(effects, data);
    for (size_t i = 0; i < raters.size(); ++i) falls[i] = -without[raters[i]];
    if (const Spread exact(falls); exact.squares > 0) {
      shared *= std::min(exact.squares / spread.squares, 2.0) * (n - 1) / n;
      spread = exact;
    }
  }
  // Satterthwaite's degrees of freedom, which fall when a few raters carry the variance.
  const double square = spread.squares * spread.squares;
  const double freedom = 2 / std::max(spread.fourths / square - 1 / n, 2 / (n - 1));
  return {shared, spread.squares * (n - 1) / n - shared, freedom,
          spread.cubes / (spread.squares * std::sqrt(spread.squares))};
}

}  // namespace

Buffer<double> values_without_raters(const Fit& fit) {
  const auto check_cost = [n_raters = fit.data->design().n_raters](const Statistic& statistic) {
    if (static_cast<double>(n_raters) * static_cast<double>(statistic.cost()) > kLongestLeaveOut) {
      throw InputError(
          "at this level, there are too many distinct labels to leave out each of so many raters "
          "in turn; round the scores, or drop one rater and compute again");
    }
  };
  check_cost(*fit.items);
  return std::visit(
      [&](const auto& binder) {
        const LabelEffects effects(binder, *fit.data);
        check_cost(*effects.statistic);
        return values_without(effects, *fit.data);
      },
      fit.definition.bind);
}

bool affords_rater_variance(const Fit& fit) {
  if (std::holds_alternative<Binder<LabelCount>>(fit.definition.bind)) return true;
  const size_t n_raters = fit.data->design().n_raters;
  return n_raters <= kManyRaters && n_raters <= kEvaluationBudget / fit.items->cost() &&
         effect_entries(*fit.data->rows<Label>()) <= kMostPatternEntries;
}

RaterVariance rater_variance(const Fit& fit) {
  return std::visit(
      [&](const auto& binder) {
        return split_variance(LabelEffects(binder, *fit.data), *fit.data);
      },
      fit.definition.bind);
}

}  // namespace coincide
