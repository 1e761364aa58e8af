// Each side is 1 - Do / De, where Do is the mean over items of the scaled distance between its two
// labels. De is 1 for raw agreement. Corrected for chance, it is the mean distance between a draw
// from the side's category shares and one from the humans': Cohen's (1960) for the judge, and
// Fleiss' (1971) for the humans. Within groups, the two draws are from different items of one
// group.
#include "judging/comparison.hpp"

#include <numeric>

#include "coefficients/group_chance.hpp"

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
        corrected_(corrected),
        in_groups_(corrected && !rows_->grouping.empty()) {
    if (!in_groups_) return;
    if (side_ != Side::humans) chance_[kJudge] = chance_in_groups(true);
    if (side_ != Side::judge) chance_[kHumans] = chance_in_groups(false);
  }

  size_t n_rows() const override { return rows_->size(); }
  Count weight(size_t row) const override { return rows_->weight(row); }
  size_t n_sums() const override {
    return kShares + (in_groups_ ? kShares : corrected_ ? 2 * n_categories_ : 0);
  }

  Count n_labels(size_t row) const override {
    const bool is_alone =
        in_groups_ && chance_[side_ == Side::judge ? kJudge : kHumans][row].weight == 0;
    return is_alone ? 0 : n_usable(row);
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
      if (corrected_ && !in_groups_) terms.add(kShares + n_categories_ + verdict, 1);
    }
    for (const size_t which : {kJudge, kHumans}) {
      if (!chance_[which].empty()) terms.add(kShares + which, scale_ * chance_[which][row].chance);
    }
    if (!corrected_ || in_groups_) return;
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
  enum : size_t {
    kItems,
    kJudge,
    kHumans,
    kShares
  };  // the humans' shares, then the judge's; or chance_

  std::pair<std::span<const LabelCount>, Code> split(size_t row) const {
    const auto entries = (*rows_)[row];
    if (entries.empty() || entries.back().code < n_categories_) return {entries, kMissing};
    return {entries.first(entries.size() - 1),
            static_cast<Code>(entries.back().code - n_categories_)};
  }

  Count n_usable(size_t row) const {
    const auto [humans, verdict] = split(row);
    const Count m = n_labels_in(humans);
    if (side_ != Side::humans && verdict == kMissing) return 0;
    return m >= (side_ == Side::judge ? 1u : 2u) ? m : 0;
  }

  // The judge and the humans together are two raters.
  Buffer<ChanceTerm> chance_in_groups(bool with_judge) const {
    const auto read = [&](size_t row, Buffer<Vote>& out) {
      const auto m = static_cast<double>(n_usable(row));
      if (m == 0) return 0.0;
      const auto [humans, verdict] = split(row);
      if (with_judge) out.push_back({0, verdict, 1});
      for (const auto [code, count] : humans)
        out.push_back({1, code, static_cast<double>(count) / m});
      return 1.0;
    };
    return chance_terms({rows_->grouping, rows_->weights, read, with_judge ? size_t{2} : 0},
                        *distance_);
  }

  // Adds `sign` times the side's derivatives to the gradient.
  Agreement one_side(size_t which, double sign, Sums sums, Gradient gradient) const {
    const double n = sums[kItems];
    if (!(n > 0)) return {kUndefined, kUndefined, kUndefined};
    const double observed = sums[which] / n;
    const size_t own = kShares + (which == kJudge ? n_categories_ : 0);
    Buffer<double> to_humans(corrected_ && !in_groups_ ? n_categories_ : 0),
        from_own(to_humans.size());
    double expected = 1;
    if (in_groups_) {
      expected = sums[kShares + which] / n;
    } else if (corrected_) {
      distance_->spread(distance_->all_codes(), &sums[kShares], to_humans.data());
      distance_->transposed().spread(distance_->all_codes(), &sums[own], from_own.data());
      expected = std::inner_product(to_humans.begin(), to_humans.end(), &sums[own], 0.0);
      expected *= scale_ / (n * n);
    }
    if (!(expected > 0)) return {kUndefined, 1 - observed, 1 - expected};
    const double ratio = observed / expected;
    if (!gradient.empty()) {
      gradient[which] -= sign / (n * expected);
      if (in_groups_) {
        gradient[kShares + which] += sign * ratio / (n * expected);
      } else {
        gradient[kItems] += sign * (corrected_ ? -ratio : ratio) / n;
      }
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
  bool corrected_, in_groups_;
  Buffer<ChanceTerm> chance_[kShares];  // within groups, for kJudge and kHumans
};

}  // namespace

Binder<LabelCount> judge_comparison(SharedDistance distance, Side side, bool chance_corrected) {
  return [=](SharedRows<LabelCount> rows) {
    return std::make_shared<const JudgeComparison>(std::move(rows), distance, side,
                                                   chance_corrected);
  };
}

}  // namespace coincide
