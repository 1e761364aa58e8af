#include "resample/influence.hpp"

#include <cmath>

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
    for (size_t row = begin; row < end; ++row) {
      out[row] = kUndefined;
      if (statistic.n_labels(row) == 0) continue;
      terms.clear();
      statistic.add_terms(row, terms);
      out[row] = measure(terms);
    }
  });
  return out;
}

}  // namespace

Buffer<double> influences(const Statistic& statistic, Sums sums, Linearisation linearisation) {
  Buffer<double> gradient(sums.size(), 0.0);
  if (linearisation == Linearisation::published) {
    statistic.published_gradient(sums, gradient);
  } else {
    statistic.evaluate(sums, gradient);
  }
  return for_each_row(statistic, kHeavyGrain, [&] {
    return [&](const Terms& terms) {
      double total = 0;
      for (const Term& term : terms) total += gradient[term.sum] * term.amount;
      return total;
    };
  });
}

Buffer<double> jackknife(const Statistic& statistic, Sums sums) {
  const double value = statistic.evaluate(sums).value;
  return for_each_row(statistic, 200'000 / statistic.cost() + 1, [&] {
    return [&, rest = Buffer<double>(sums.begin(), sums.end())](const Terms& terms) mutable {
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
  const auto for_each = [&](auto body) {
    for (size_t row = 0; row < per_row.size(); ++row) {
      if (!std::isnan(per_row[row])) body(static_cast<double>(statistic.weight(row)), per_row[row]);
    }
  };
  Moments moments;
  double total = 0;
  for_each([&](double weight, double x) {
    moments.n += weight;
    total += weight * x;
  });
  moments.mean = total / moments.n;
  for_each([&, mean = moments.mean](double weight, double x) {
    const double square = (x - mean) * (x - mean);
    moments.squares += weight * square;
    moments.cubes += weight * square * (x - mean);
    moments.fourths += weight * square * square;
  });
  return moments;
}

double acceleration(const Statistic& statistic, Sums sums) {
  Moments moments = central_moments(statistic, influences(statistic, sums));
  if (statistic.n_rows() <= kJackknifeBudget / statistic.cost() && statistic.n_rows() <= 10'000) {
    const Moments exact = central_moments(statistic, jackknife(statistic, sums));
    if (exact.n == moments.n) moments = exact;
  }
  const double scale = 6 * moments.squares * std::sqrt(moments.squares);
  return scale > 0 ? moments.cubes / scale : 0;
}

}  // namespace coincide
