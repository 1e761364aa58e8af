#include "compat/table_kappa.hpp"

#include <cmath>

#include "coefficients/definitions.hpp"
#include "inference/influence.hpp"

namespace coincide {

TableKappa table_kappa(std::span<const double> table, SharedDistance distance, bool with_variance) {
  const size_t side = distance->n_categories();
  Items cells;
  Buffer<double> masses;
  for (size_t cell = 0; cell < table.size(); ++cell) {
    if (table[cell] == 0) continue;
    const Label pair[] = {{0, static_cast<Code>(cell / side)}, {1, static_cast<Code>(cell % side)}};
    cells.append(pair);
    masses.push_back(table[cell]);
  }
  const Definition cohen = cohen_kappa(std::move(distance), 0);
  const SharedStatistic kappa = std::get<Binder<Label>>(cohen.bind)(share(std::move(cells)));

  Buffer<double> sums(kappa->n_sums(), 0.0);
  Terms terms;
  for (size_t row = 0; row < masses.size(); ++row) {
    terms.clear();
    kappa->add_terms(row, terms);
    for (const Term& term : terms) sums[term.sum] += masses[row] * term.amount;
  }
  const double value = kappa->evaluate(sums).value;
  if (std::isnan(value) || !with_variance) return {value, kUndefined};

  // Scaling the table leaves kappa as it is, so the influences have mean 0.
  const Buffer<double> influence = influences(*kappa, sums);
  double variance = 0, total = 0;
  for (size_t row = 0; row < masses.size(); ++row) {
    variance += masses[row] * influence[row] * influence[row];
    total += masses[row];
  }
  return {value, variance * total > 1e-28 ? variance : 0};  // less is rounding alone
}

}  // namespace coincide
