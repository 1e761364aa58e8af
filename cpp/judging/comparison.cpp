// Each side is 1 - Do / De, where Do is the mean over items of the scaled distance between its two
// labels. De is 1 for raw agreement. Corrected for chance, it is the mean distance between a draw
// from the side's category shares and one from the humans': Cohen's (1960) for the judge, and
// Fleiss' (1971) for the humans.
#include "judging/comparison.hpp"

#include <numeric>

namespace coincide {
namespace {

class JudgeComparison final : public Statistic {
 public:
  JudgeComparison(SharedRows<LabelCount> rows, SharedDistance distance, Side side, bool corrected)
      : rows_(std::move(rows)),
        distance_(std::move(distance)),
        n_categories_(distance_->n_categories()),
        scale_(1 / distance_->largest()),
        side_(side),
        corrected_(corrected) {}

  size_t n_rows() const override { return rows_->size(); }
  Count weight(size_t row) const override { return rows_->weight(row); }
  size_t n_sums() const override { return kShares + (corrected_ ? 2 * n_categories_ : 0); }

  Count n_labels(size_t row) const override {
    const auto [humans, verdict] = split(row);
    const Count m = n_labels_in(humans);
    if (side_ != Side::humans && verdict == kMissing) return 0;
    return m >= (side_ == Side::judge ? 1u : 2u) ? m : 0;
  }

  void add_terms(size_t row, Terms& terms) const override {
    const auto [humans, verdict] = split(row);
    const auto m = static_cast<double>(n_labels_in(humans));
    terms.add(kItems, 1);
    if (side_ != Side::judge)
      terms.add(kHumans, scale_ * distance_->within(humans) / (m * (m - 1)));
    if (side_ != Side::humans) {
      double total = 0;
      for (const auto [code, count] : humans) {
        total += static_cast<double>(count) * distance_->between(verdict, code);
      }
      terms.add(kJudge, scale_ * total / m);
      if (corrected_) terms.add(kShares + n_categories_ + verdict, 1);
    }
    if (!corrected_) return;
    for (const auto [code, count] : humans)
      terms.add(kShares + code, static_cast<double>(count) / m);
  }

  Agreement evaluate(Sums sums, Gradient gradient) const override {
    std::fill(gradient.begin(), gradient.end(), 0.0);
    if (side_ == Side::judge) return one_side(kJudge, 1, sums, gradient);
    if (side_ == Side::humans) return one_side(kHumans, 1, sums, gradient);
    const Agreement judge = one_side(kJudge, 1, sums, gradient);
    const Agreement humans = one_side(kHumans, -1, sums, gradient);
    return {judge.value - humans.value, judge.observed - humans.observed,
            std::max(judge.expected, humans.expected)};
  }

 private:
  enum : size_t { kItems, kJudge, kHumans, kShares };  // the humans' shares, then the judge's

  std::pair<std::span<const LabelCount>, Code> split(size_t row) const {
    const auto entries = (*rows_)[row];
    if (entries.empty() || entries.back().code < n_categories_) return {entries, kMissing};
    return {entries.first(entries.size() - 1),
            static_cast<Code>(entries.back().code - n_categories_)};
  }

  // Adds `sign` times the side's derivatives to the gradient.
  Agreement one_side(size_t which, double sign, Sums sums, Gradient gradient) const {
    const double n = sums[kItems];
    if (!(n > 0)) return {kUndefined, kUndefined, kUndefined};
    const double observed = sums[which] / n;
    const size_t own = kShares + (which == kJudge ? n_categories_ : 0);
    Buffer<double> to_humans(corrected_ ? n_categories_ : 0), from_own(to_humans.size());
    double expected = 1;
    if (corrected_) {
      distance_->spread(distance_->all_codes(), &sums[kShares], to_humans.data());
      distance_->transposed().spread(distance_->all_codes(), &sums[own], from_own.data());
      expected = std::inner_product(to_humans.begin(), to_humans.end(), &sums[own], 0.0);
      expected *= scale_ / (n * n);
    }
    if (!(expected > 0)) return {kUndefined, 1 - observed, 1 - expected};
    const double ratio = observed / expected;
    if (!gradient.empty()) {
      gradient[which] -= sign / (n * expected);
      gradient[kItems] += sign * (corrected_ ? -ratio : ratio) / n;
      const double by_pairs = sign * ratio / expected * scale_ / (n * n);
      for (size_t code = 0; code < to_humans.size(); ++code) {
        gradient[own + code] += by_pairs * to_humans[code];
        gradient[kShares + code] += by_pairs * from_own[code];
      }
    }
    return {1 - ratio, 1 - observed, 1 - expected};
  }

  SharedRows<LabelCount> rows_;
  SharedDistance distance_;
  size_t n_categories_;
  double scale_;
  Side side_;
  bool corrected_;
};

}  // namespace

Binder<LabelCount> judge_comparison(SharedDistance distance, Side side, bool chance_corrected) {
  return [=](SharedRows<LabelCount> rows) {
    return std::make_shared<const JudgeComparison>(std::move(rows), distance, side,
                                                   chance_corrected);
  };
}

}  // namespace coincide
