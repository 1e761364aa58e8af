#include "diagnostics/group_crosstab.hpp"

#include <cmath>

#include "data/buckets.hpp"

namespace coincide {

Disagreement GroupCrosstab::within_groups(Disagreement pooled) {
  if (cells.empty()) return pooled;
  const auto group_of = [&](Code cell) { return comparisons_.group_of(cell); };
  sort_into_buckets(cells, comparisons_.data->design().n_groups, group_of);
  double total = 0;
  for_each_run(std::span<const Code>(cells), group_of, [&](std::span<const Code> run) {
    if (run.size() == 1) {
      const double chance = comparisons_.chance_of_cell[run[0]] / comparisons_.distance->largest();
      total += std::isnan(chance) ? pooled.expected : chance;
      return;
    }
    crosstab_.clear();
    crosstab_.add(comparisons_, run);
    const Disagreement part = crosstab_.finish();
    total += part.n * between_items(part);
  });
  const double chance = total > 1e-12 * pooled.n * pooled.expected ? total / pooled.n : 0;
  // With one label there is no other pair to weigh it against.
  if (pooled.n > 1) pooled.expected = with_own_pairs(chance, pooled.observed, pooled.n);
  return pooled;
}

}  // namespace coincide
