#include "coefficients/fit.hpp"

#include <cmath>

#include "coefficients/regroup.hpp"

namespace coincide {
namespace {

Fit fit_moments(Definition definition, std::shared_ptr<const Dataset> data) {
  const Features f = data->design().moments->totals();
  const auto* binder = std::get_if<Binder<LabelCount>>(&definition.bind);
  SharedStatistic statistic = binder ? (*binder)(share(Profiles{})) : nullptr;
  Terms terms;
  if (!statistic || !statistic->add_feature_terms(f, terms)) data->require_items();
  const double singles = takes_single_scores(*statistic) ? f[Feature::single] : 0;
  const auto count = [&](size_t sum) { return static_cast<Count>(std::llround(f[sum] + singles)); };
  Summed totals{Buffer<double>(statistic->n_sums(), 0.0), count(Feature::item),
                count(Feature::size)};
  for (const Term& term : terms) totals.sums[term.sum] += term.amount;
  // At most the largest item's size, and equal to the mean size only if all are.
  const Count n_labels = std::max<Count>(totals.n_labels, 1);
  totals.most_labels = (count(Feature::squared_size) + n_labels - 1) / n_labels;
  const Agreement agreement = statistic->evaluate(totals.sums);
  return {std::move(definition), std::move(data), std::move(statistic), std::move(totals),
          agreement};
}

}  // namespace

Summed sum_rows(const Summands& statistic) {
  const size_t n_sums = statistic.n_sums();
  Buffer<double> sums(n_sums, 0.0);
  const bool is_added = statistic.add_all_rows(sums);
  const Split split = Split::fixed(statistic.n_rows(), kHeavyGrain / 2 + n_sums, is_added ? 1 : 64);
  std::vector<Summed> parts(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    Summed own{part ? Buffer<double>(n_sums, 0.0) : std::move(sums)};
    Terms terms;
    // Terms are added in batches, so that the waits for sums outside the cache overlap.
    const auto add_up = [&, totals = own.sums.data()] {
      for (const Term& term : terms) totals[term.sum] += term.amount;
      terms.clear();
    };
    for_blocks(begin, end, [&](size_t first, size_t n) {
      for (size_t row = first; row < first + n; ++row) {
        const Count n_labels = statistic.n_labels(row), weight = statistic.weight(row);
        if (n_labels == 0) continue;
        own.n_rows += weight;
        own.n_labels += weight * n_labels;
        own.most_labels = std::max(own.most_labels, n_labels);
        if (is_added) continue;
        const size_t before = terms.size();
        statistic.add_terms(row, terms);
        if (weight != 1) terms.scale_from(before, static_cast<double>(weight));
        if (terms.size() > 256) add_up();
      }
    });
    add_up();
    parts[part] = std::move(own);
  });
  Summed total = std::move(parts[0]);
  for (const Summed& part : std::span(parts).subspan(1)) {
    for (size_t i = 0; i < n_sums; ++i) total.sums[i] += part.sums[i];
    total.n_rows += part.n_rows;
    total.n_labels += part.n_labels;
    total.most_labels = std::max(total.most_labels, part.most_labels);
  }
  return total;
}

SharedStatistic Fit::units() const {
  data->require_items();
  return std::visit(
      [&]<class Entry>(const Binder<Entry>&) { return by_cluster(items, data->clusters<Entry>()); },
      definition.bind);
}

Fit fit(Definition definition, std::shared_ptr<const Dataset> data) {
  if (data->design().moments) return fit_moments(std::move(definition), std::move(data));
  if (auto folded = data->folded()) data = std::move(folded);
  SharedStatistic items = std::visit(
      [&]<class Entry>(const Binder<Entry>& binder) {
        return bind_rows(binder, data->rows<Entry>(), data->design().mirror);
      },
      definition.bind);
  Summed totals = sum_rows(*items);
  const Agreement agreement = items->evaluate(totals.sums);
  return {std::move(definition), std::move(data), std::move(items), std::move(totals), agreement};
}

bool takes_single_scores(const Statistic& statistic) {
  Features single{};
  single[Feature::single] = 1;
  Terms terms;
  statistic.add_feature_terms(single, terms);
  return std::any_of(terms.begin(), terms.end(), [](const Term& term) { return term.amount != 0; });
}

}  // namespace coincide
