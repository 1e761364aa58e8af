// Items crossed with raters, with any gaps: Henderson's (1953) method III. With N scores, I items,
// J raters in c linked groups, and the residuals of the least-squares fit of item + rater:
//
//   residual        = SSE / (N - I - J + c)
//   item + residual = (squares about each rater's mean) / (N - J)
//   within          = (squares about each item's mean) / (N - I)
//
// On complete data these are the textbook components. No rater's bias enters the first two.
//
// The raters' effects are fitted once, to the bound rows. When the sums then change, as in a
// resample, a complete design or a small panel refits them by one sweep, which is exact for
// complete rows. A crowd keeps them, and each item carries its share of the degrees of freedom
// that they cost: a rater of three items, refitted to three copies of one, would seem flawless.
#include <cmath>

#include "coefficients/anova.hpp"
#include "coefficients/fit.hpp"
#include "coefficients/rater_effects.hpp"
#include "encode/factorize.hpp"

namespace coincide {
namespace {

constexpr double kLargestPanel = 12;

class TwoWay final : public AnovaOf<Label> {
 public:
  TwoWay(SharedRows<Label> items, std::shared_ptr<const Scores> scores)
      : AnovaOf(std::move(items), std::move(scores)),
        effects_(rows(), *scores_),
        refits_(effects_.is_complete() || effects_.n_raters <= kLargestPanel) {
    double n_linked = 0;
    for (const auto& rater : effects_.raters) n_linked += rater.information > 0;
    if (n_linked > 0) cost_of_rater_ = (effects_.n_raters - effects_.n_groups) / n_linked;
    if (!refits_) restore_variation();
    if (refits_) origin_ = nearest_to(0, [&](const Label& label) { return adjusted(label); });
  }

  size_t n_sums() const override { return kFirstRater + 3 * refits_ * effects_.raters.size(); }

  void add_terms(size_t row, Terms& terms) const override {
    const auto labels = rows()[row];
    const auto n = static_cast<double>(labels.size());
    double level = 0;
    for (const Label& label : labels) level += adjusted(label);
    level /= n;

    double about_raters = 0, residuals = 0, means_cost = 0, effects_cost = 0;
    for (const Label& label : labels) {
      const auto& rater = effects_.raters[label.rater];
      // A refit takes any constant back out of a rater's scores.
      const double x = refits_ ? adjusted(label) - origin_ : centred(label);
      const double residual = adjusted(label) - level;
      about_raters += x * x;
      residuals += residual * residual;
      if (refits_) {
        const size_t own = kFirstRater + 3 * size_t{label.rater};
        terms.add(own, 1);
        terms.add(own + 1, x);
        terms.add(own + 2, residual);
      } else {
        if (rater.n_scores > 0) means_cost += 1 / rater.n_scores;
        if (rater.information > 0) effects_cost += (1 - 1 / n) / rater.information;
      }
    }
    terms.add(kItems, 1);
    terms.add(kReciprocalSizes, 1 / n);
    terms.add(kWithin, spread_of(row, 0).squares);
    terms.add(kWithinDf, n - 1);
    const double about_raters_df = n - means_cost;
    const double residuals_df = n - 1 - cost_of_rater_ * effects_cost;
    terms.add(kAboutRaters, about_raters_.apply(about_raters, about_raters_df));
    terms.add(kAboutRatersDf, about_raters_df);
    terms.add(kResiduals, residuals_.apply(residuals, residuals_df));
    terms.add(kResidualsDf, residuals_df);
  }

  AnovaTable table(Sums sums) const override {
    const auto [about_raters, residuals] = refit(sums);
    const double df_items = about_raters.df - residuals.df;
    const double df_raters = sums[kWithinDf] - residuals.df;
    const double residual = residuals.mean();
    return {{about_raters.mean() - residual, sums[kWithin] / sums[kWithinDf], residual,
             sums[kItems] / sums[kReciprocalSizes]},
            about_raters.df / df_items,
            sums[kWithinDf] / df_raters,
            df_items,
            df_raters,
            residuals.df};
  }

  void differentiate(Sums sums, const Components& by, Gradient gradient) const override {
    const auto [about_raters, residuals] = refit(sums);
    const auto by_ratio = [&](size_t top, size_t bottom, Squares ratio, double factor) {
      gradient[top] = factor / ratio.df;
      gradient[bottom] = -gradient[top] * ratio.total / ratio.df;
    };
    by_ratio(kItems, kReciprocalSizes, {sums[kItems], sums[kReciprocalSizes]}, by.k);
    by_ratio(kWithin, kWithinDf, {sums[kWithin], sums[kWithinDf]}, by.within);
    by_ratio(kAboutRaters, kAboutRatersDf, about_raters, by.item);
    by_ratio(kResiduals, kResidualsDf, residuals, by.residual - by.item);
    for (size_t own = kFirstRater; own < n_sums(); own += 3) {
      const double share = sums[own] > 0 ? 1 / sums[own] : 0;
      const double x = share * sums[own + 1], residual = share * sums[own + 2];
      gradient[own] = gradient[kAboutRaters] * x * x + gradient[kResiduals] * residual * residual;
      gradient[own + 1] = -2 * gradient[kAboutRaters] * x;
      gradient[own + 2] = -2 * gradient[kResiduals] * residual;
    }
  }

 private:
  // From kFirstRater on, if the effects are refitted: each rater's count, total and total residual.
  enum : size_t {
    kItems,
    kReciprocalSizes,
    kWithin,
    kWithinDf,
    kAboutRaters,
    kAboutRatersDf,
    kResiduals,
    kResidualsDf,
    kFirstRater
  };

  struct Squares {
    double total, df;
    double mean() const { return df > 1e-6 ? total / df : kUndefined; }
  };

  // Moves an item's squares away from their mean, which leaves their total as it is.
  struct Stretch {
    double extra = 0, mean = 0;
    double apply(double squares, double df) const {
      return squares + extra * (squares - mean * df);
    }
  };

  // Fitted raters absorb a share h of each deviation, so the items' squares vary less than their
  // total does between samples: in variance by 1 - h for independent residuals, and by (1 - h)^2
  // for the item effects that scores share. Raters with one score take no part.
  void restore_variation() {
    const Buffer<double> sums = sum_rows(*this).sums;
    const auto [about_raters, residuals] = refit(sums);
    if (std::isnan(residuals.mean())) return;
    double kept = 0, comparisons = sums[kWithinDf];
    for (const auto& rater : effects_.raters) {
      if (rater.n_scores > 0) kept += (rater.n_scores - 1) * (1 - 1 / rater.n_scores);
      comparisons -= rater.n_scores == 1 && rater.information > 0;
    }
    about_raters_ = {about_raters.df / kept - 1, about_raters.mean()};
    residuals_ = {std::sqrt(std::max(comparisons / residuals.df, 1.0)) - 1, residuals.mean()};
  }

  double centred(const Label& label) const {
    return (*scores_)[label.code] - effects_.raters[label.rater].mean;
  }

  double adjusted(const Label& label) const {
    return centred(label) - effects_.raters[label.rater].offset;
  }

  std::pair<Squares, Squares> refit(Sums sums) const {
    Squares about_raters{sums[kAboutRaters], sums[kAboutRatersDf]};
    Squares residuals{sums[kResiduals], sums[kResidualsDf]};
    double n_raters = 0;
    for (size_t own = kFirstRater; own < n_sums(); own += 3) {
      if (!(sums[own] > 0)) continue;
      ++n_raters;
      about_raters.total -= sums[own + 1] * sums[own + 1] / sums[own];
      residuals.total -= sums[own + 2] * sums[own + 2] / sums[own];
    }
    about_raters.df -= n_raters;
    residuals.df -= std::max(n_raters - effects_.n_groups, 0.0);
    residuals.total = beyond_rounding(residuals.total, sums[kAboutRaters]);
    about_raters.total =
        residuals.total + beyond_rounding(about_raters.total - residuals.total, sums[kAboutRaters]);
    return {about_raters, residuals};
  }

  RaterEffects effects_;
  bool refits_;
  double origin_ = 0;
  double cost_of_rater_ = 0;  // in degrees of freedom
  Stretch about_raters_, residuals_;
};

// A rater then has a mean in each group, which takes the groups' means out of the items' variance.
SharedRows<Label> with_a_rater_for_each_group(Items items) {
  Buffer<Key> keys;
  keys.reserve(items.entries.size());
  for (size_t row = 0; row < items.size(); ++row) {
    for (const Label& label : items[row])
      keys.push_back(Key{items.grouping.of_row[row]} << 32 | label.rater);
  }
  const Factors raters = factorize(keys.size(), [&](size_t begin, size_t n, Key* out) {
    std::copy_n(keys.data() + begin, n, out);
  });
  for (size_t i = 0; i < keys.size(); ++i) items.entries[i].rater = raters.codes[i];
  return share(std::move(items));
}

}  // namespace

SharedAnova two_way_anova(SharedRows<Label> items, std::shared_ptr<const Scores> scores) {
  if (!items->grouping.empty()) items = with_a_rater_for_each_group(*items);
  return std::make_shared<TwoWay>(std::move(items), std::move(scores));
}

}  // namespace coincide
