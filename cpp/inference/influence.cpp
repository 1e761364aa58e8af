#include "inference/influence.hpp"

#include <cmath>
#include <numeric>

namespace coincide {
namespace {

constexpr size_t kJackknifeBudget = 2'000'000;  // nanoseconds

// make() gives each part its own function from a row's terms to a number.
template <class Make>
Buffer<double> for_each_row(const Statistic& statistic, size_t grain, Make make) {
  Buffer<double> out(statistic.n_rows());
  parallel_for(out.size(), grain, [&](size_t begin, size_t end) {
    auto measure = make();
    Terms terms;
    std::vector<std::pair<size_t, size_t>> batch;  // rows, and where their terms end
    const auto measure_batch = [&] {               // so that the waits for memory overlap
      const Term* first = terms.begin();
      for (const auto& [row, last] : batch) {
        out[row] = measure({first, terms.begin() + last});
        first = terms.begin() + last;
      }
      terms.clear();
      batch.clear();
    };
    for (size_t row = begin; row < end; ++row) {
      out[row] = kUndefined;
      if (statistic.n_labels(row) == 0) continue;
      statistic.add_terms(row, terms);
      batch.emplace_back(row, terms.size());
      if (terms.size() > 256) measure_batch();
    }
    measure_batch();
  });
  return out;
}

Buffer<double> gradient_of(const Statistic& statistic, Sums sums, Linearisation linearisation) {
  Buffer<double> gradient(sums.size(), 0.0);
  if (linearisation == Linearisation::published) {
    statistic.published_gradient(sums, gradient);
  } else {
    statistic.evaluate(sums, gradient);
  }
  return gradient;
}

// An influence is linear in the features, so its powers sum as their products do.
Moments condensed_moments(const Fit& fit, const ScoreMoments& moments,
                          Linearisation linearisation) {
  const Buffer<double> gradient = gradient_of(*fit.items, fit.totals.sums, linearisation);
  Features slopes{};
  for (size_t i = 0; i < slopes.size(); ++i) {
    Features alone{};
    alone[i] = 1;
    Terms terms;
    fit.items->add_feature_terms(alone, terms);
    for (const Term& term : terms) slopes[i] += gradient[term.sum] * term.amount;
  }
  const double n =
      moments.totals()[takes_single_scores(*fit.items) ? Feature::unit : Feature::paired_unit];
  const auto [total, squares, cubes] = moments.power_sums(slopes);
  const double mean = total / n;
  return {n, mean, std::max(squares - mean * total, 0.0),
          cubes - mean * (3 * squares - 2 * mean * total)};
}

}  // namespace

Buffer<double> influences(const Statistic& statistic, Sums sums, Linearisation linearisation) {
  const Buffer<double> gradient = gradient_of(statistic, sums, linearisation);
  return for_each_row(statistic, kHeavyGrain, [&] {
    return [&](std::span<const Term> terms) {
      double total = 0;
      for (const Term& term : terms) total += gradient[term.sum] * term.amount;
      return total;
    };
  });
}

Buffer<double> jackknife(const Statistic& statistic, Sums sums) {
  const double value = statistic.evaluate(sums).value;
  return for_each_row(statistic, 200'000 / statistic.cost() + 1, [&] {
    return
        [&, rest = Buffer<double>(sums.begin(), sums.end())](std::span<const Term> terms) mutable {
          for (const Term& term : terms) {
            double& sum = rest[term.sum] -= term.amount;
            if (std::abs(sum) <= 1e-13 * std::abs(term.amount)) sum = 0;  // rounding alone is left
          }
          const double without = statistic.evaluate(rest).value;
          for (const Term& term : terms) rest[term.sum] = sums[term.sum];
          return value - without;
        };
  });
}

Moments central_moments(const Statistic& statistic, std::span<const double> per_row) {
  const Split split = Split::fixed(per_row.size(), 8 * kHeavyGrain, 64);
  const auto sum_powers = [&](double origin) {  // `mean` holds the sum of the first powers
    std::vector<Moments> parts(split.n_parts);
    split.run([&](size_t part, size_t begin, size_t end) {
      Moments own;
      for (size_t row = begin; row < end; ++row) {
        if (std::isnan(per_row[row])) continue;
        const double x = per_row[row] - origin, weight = static_cast<double>(statistic.weight(row));
        own.n += weight;
        own.mean += weight * x;
        own.squares += weight * (x * x);
        own.cubes += weight * (x * x) * x;
        own.fourths += weight * (x * x) * (x * x);
      }
      parts[part] = own;
    });
    return std::accumulate(parts.begin(), parts.end(), Moments{}, [](Moments a, Moments b) {
      return Moments{a.n + b.n, a.mean + b.mean, a.squares + b.squares, a.cubes + b.cubes,
                     a.fourths + b.fourths};
    });
  };
  const Moments raw = sum_powers(0);
  Moments moments = sum_powers(raw.mean / raw.n);
  moments.mean = raw.mean / raw.n;
  return moments;
}

Moments influence_moments(const Fit& fit, Linearisation linearisation) {
  if (const auto& moments = fit.data->design().moments) {
    return condensed_moments(fit, *moments, linearisation);
  }
  const SharedStatistic units = fit.units();
  return central_moments(*units, influences(*units, fit.totals.sums, linearisation));
}

double acceleration(const Statistic& statistic, Sums sums, Moments moments) {
  if (statistic.n_rows() <= kJackknifeBudget / statistic.cost() && statistic.n_rows() <= 10'000) {
    const Moments exact = central_moments(statistic, jackknife(statistic, sums));
    if (exact.n == moments.n) moments = exact;
  }
  const double scale = 6 * moments.squares * std::sqrt(moments.squares);
  return scale > 0 ? moments.cubes / scale : 0;
}

}  // namespace coincide
