#include "diagnostics/raters.hpp"

#include <cmath>

#include "data/buckets.hpp"
#include "diagnostics/group_crosstab.hpp"

namespace coincide {

Buffer<RaterAgreement> rater_agreement(const Comparisons& comparisons,
                                       std::span<const double> scores) {
  const Buffer<Label>& labels = comparisons.data->items()->entries;
  const Rows<Code> by_rater = into_buckets<Code>(
      labels.size(), comparisons.data->design().n_raters, [&](size_t place, auto emit) {
        const Code cell = comparisons.cell_of_label[place];
        if (cell != kMissing) emit(labels[place].rater, cell);
      });
  const Buffer<double> gaps = scores.empty() ? Buffer<double>() : comparisons.gaps_in(scores);

  Buffer<RaterAgreement> result(by_rater.size());
  split_buckets(by_rater.size(), by_rater.entries.size())
      .run([&](size_t, size_t begin, size_t end) {
        Crosstab crosstab(*comparisons.distance, comparisons.mirror);
        GroupCrosstab by_group(comparisons);
        for (size_t rater = begin; rater < end; ++rater) {
          checkpoint();
          const auto cells = by_rater[rater];
          const auto mean = [&](bool wanted, auto of_cell) {
            if (!wanted || cells.empty()) return kUndefined;
            double total = 0;
            for (const Code cell : cells) total += of_cell(cell);
            return total / static_cast<double>(cells.size());
          };
          crosstab.clear();
          crosstab.add(comparisons, cells);
          if (comparisons.has_groups()) by_group.cells.assign(cells.begin(), cells.end());
          const auto [n, observed, expected] = by_group.within_groups(crosstab.finish());
          const auto [favourite, share, share_in_references] = crosstab.favourite();
          const double variance = mean(!comparisons.includes_own, [&](Code cell) {
            const double residual = crosstab.residual(comparisons, cell);
            return residual * residual;
          });
          const double bias = mean(!gaps.empty(), [&](Code cell) { return gaps[cell]; });
          result[rater] = {n,        observed, expected, variance, bias, share, share_in_references,
                           favourite};
        }
      });
  return result;
}

std::pair<double, double> pooled_residuals(const Comparisons& comparisons) {
  const auto for_each_cell = [&](auto body) {
    for_blocks(0, comparisons.cells.size(), [&](size_t first, size_t n) {
      for (size_t cell = first; cell < first + n; ++cell) {
        const Count count = comparisons.labels_per_cell[cell];
        if (count) body(static_cast<Code>(cell), static_cast<double>(count));
      }
    });
  };
  Crosstab crosstab(*comparisons.distance, comparisons.mirror);
  for_each_cell([&](Code cell, double count) { crosstab.add(comparisons, cell, count); });
  const double n = crosstab.finish().n;
  double squares = 0, cubes = 0;
  for_each_cell([&](Code cell, double count) {
    const double residual = crosstab.residual(comparisons, cell);
    squares += count * residual * residual;
    cubes += count * residual * residual * std::max(residual, 0.0);
  });
  const double variance = squares / n;
  return {variance, cubes / n / (variance * std::sqrt(variance))};
}

Buffer<double> co_rater_means(const Dataset& data, std::span<const double> values,
                              std::span<const bool> wanted) {
  const size_t n_raters = data.design().n_raters;
  if (values.size() != n_raters || wanted.size() != n_raters) {
    throw std::logic_error("the values do not match the raters");
  }
  const Items& items = *data.items();
  const Rows<double> means =
      into_buckets<double>(items.size(), n_raters, [&](size_t item, auto emit) {
        bool is_wanted = false;
        for (const Label& label : items[item]) is_wanted |= wanted[label.rater];
        if (!is_wanted) return;
        double total = 0, n = 0;
        for (const Label& label : items[item]) {
          if (std::isnan(values[label.rater])) continue;
          total += values[label.rater];
          ++n;
        }
        for (const Label& label : items[item]) {
          const double own = values[label.rater];
          if (wanted[label.rater] && !std::isnan(own) && n > 1) {
            emit(label.rater, (total - own) / (n - 1));
          }
        }
      });
  Buffer<double> result(n_raters);
  for (size_t rater = 0; rater < n_raters; ++rater) {
    double total = 0;
    for (const double mean : means[rater]) total += mean;
    result[rater] = total / static_cast<double>(means[rater].size());
  }
  return result;
}

}  // namespace coincide
