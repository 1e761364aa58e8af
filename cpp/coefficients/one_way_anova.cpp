// Scores nested in items (Searle, Casella and McCulloch 1992). With I items and N scores:
//
//   within = SSW / (N - I),   item = (SSB - (I - 1) within) / (N - sum of n^2 / N)
//
// The last divisor is (I - 1) k0, and k0 is the number of scores an item if that is constant.
#include "coefficients/anova.hpp"
#include "coefficients/group_chance.hpp"

namespace coincide {
namespace {

class OneWay final : public AnovaOf<LabelCount> {
 public:
  OneWay(SharedRows<LabelCount> profiles, std::shared_ptr<const Scores> scores)
      : AnovaOf(std::move(profiles), std::move(scores)) {
    double n_items = 0;  // a running mean of first scores stays exact if they are constant
    for (size_t row = 0; row < n_rows(); ++row) {
      if (rows()[row].empty() || weight(row) == 0) continue;
      const auto copies = static_cast<double>(weight(row));
      n_items += copies;
      origin_ += copies / n_items * ((*scores_)[rows()[row][0].code] - origin_);
    }
    origin_ = nearest_to(origin_, [&](const LabelCount& entry) { return (*scores_)[entry.code]; });
  }

  size_t n_sums() const override { return kEnd; }

  void add_terms(size_t row, Terms& terms) const override {
    const auto [n, mean, squares] = spread_of(row, origin_);
    terms.add(kItems, 1);
    terms.add(kScores, n);
    terms.add(kSquaredSizes, n * n);
    terms.add(kTotal, n * mean);
    terms.add(kSquaredMeans, n * mean * mean);
    terms.add(kWithin, squares);
  }

  bool add_feature_terms(const Features& f, Terms& terms) const override {
    terms.add(kItems, f[Feature::item] + f[Feature::single]);
    terms.add(kScores, f[Feature::size] + f[Feature::single]);
    terms.add(kSquaredSizes, f[Feature::squared_size] + f[Feature::single]);
    terms.add(kTotal, f[Feature::sum] + f[Feature::single_sum]);
    terms.add(kSquaredMeans, f[Feature::between] + f[Feature::single_square]);
    terms.add(kWithin, f[Feature::within]);
    return true;
  }

  AnovaTable table(Sums sums) const override {
    const double n = sums[kScores], df_items = sums[kItems] - 1, df_within = n - sums[kItems];
    const double within = df_within > 0 ? sums[kWithin] / df_within : kUndefined;
    const double between = beyond_rounding(sums[kSquaredMeans] - sums[kTotal] * sums[kTotal] / n,
                                           sums[kSquaredMeans] + sums[kWithin]);
    const double k0 = df_items > 0 ? (n - sums[kSquaredSizes] / n) / df_items : kUndefined;
    const double item = (between / df_items - within) / k0;
    return {{item, within, within, k0}, k0, kUndefined, df_items, 0, df_within};
  }

  void differentiate(Sums sums, const Components& by, Gradient gradient) const override {
    const AnovaTable now = table(sums);
    const double n = sums[kScores], mean = sums[kTotal] / n, within = now.components.within;
    const double by_between = by.item / (now.k0 * now.df_items);
    const double by_divisor = by.k / now.df_items - by_between * now.components.item;
    const double by_squares = (by.within + by.residual - by.item / now.k0) / now.df_residual;
    gradient[kItems] = (by_squares - by_between) * within - by.k * now.k0 / now.df_items;
    gradient[kScores] = by_between * mean * mean - by_squares * within +
                        by_divisor * (1 + sums[kSquaredSizes] / (n * n));
    gradient[kSquaredSizes] = -by_divisor / n;
    gradient[kTotal] = -2 * by_between * mean;
    gradient[kSquaredMeans] = by_between;
    gradient[kWithin] = by_squares;
  }

 private:
  enum : size_t { kItems, kScores, kSquaredSizes, kTotal, kSquaredMeans, kWithin, kEnd };
  double origin_ = 0;
};

// Items nested in groups. Two scores of different items in one group differ by 2 (item + within) in
// mean square, and each group costs a degree of freedom.
class Nested final : public AnovaOf<LabelCount> {
 public:
  Nested(SharedRows<LabelCount> profiles, std::shared_ptr<const Scores> scores)
      : AnovaOf(std::move(profiles), std::move(scores)),
        chance_(chance_terms(ballots_of(rows(), 1, true), *quadratic_distance(*scores_))) {}

  Count n_labels(size_t row) const override { return static_cast<Count>(chance_[row].weight); }
  size_t n_sums() const override { return kEnd; }

  void add_terms(size_t row, Terms& terms) const override {
    const auto [n, mean, squares] = spread_of(row, 0);
    terms.add(kItems, 1);
    terms.add(kItemsDf, 1 - 1 / chance_[row].n_items);
    terms.add(kScores, n);
    terms.add(kSquaredSizes, n * n);
    terms.add(kTotal, chance_[row].chance / 2);
    terms.add(kWithin, squares);
  }

  AnovaTable table(Sums sums) const override {
    const double n = sums[kScores], df_within = n - sums[kItems];
    const double within = df_within > 0 ? sums[kWithin] / df_within : kUndefined;
    const double k0 = (n - sums[kSquaredSizes] / n) / (sums[kItems] - 1);
    return {{sums[kTotal] / n - within, within, within, k0},
            k0,
            kUndefined,
            sums[kItemsDf],
            0,
            df_within};
  }

  void differentiate(Sums sums, const Components& by, Gradient gradient) const override {
    const AnovaTable now = table(sums);
    const double n = sums[kScores], by_size = by.k / (sums[kItems] - 1);
    const double by_squares = (by.within + by.residual - by.item) / now.df_residual;
    gradient[kItems] = by_squares * now.components.within - by_size * now.k0;
    gradient[kScores] = by_size * (1 + sums[kSquaredSizes] / (n * n)) -
                        by_squares * now.components.within - by.item * sums[kTotal] / (n * n);
    gradient[kSquaredSizes] = -by_size / n;
    gradient[kTotal] = by.item / n;
    gradient[kWithin] = by_squares;
  }

 private:
  enum : size_t { kItems, kItemsDf, kScores, kSquaredSizes, kTotal, kWithin, kEnd };
  Buffer<ChanceTerm> chance_;
};

}  // namespace

SharedAnova one_way_anova(SharedRows<LabelCount> profiles, std::shared_ptr<const Scores> scores) {
  if (!profiles->grouping.empty())
    return std::make_shared<Nested>(std::move(profiles), std::move(scores));
  return std::make_shared<OneWay>(std::move(profiles), std::move(scores));
}

}  // namespace coincide
