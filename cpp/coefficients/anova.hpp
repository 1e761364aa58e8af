// The analyses of variance behind the intraclass correlations, as sums over items.
#pragma once

#include <cmath>

#include "coefficients/statistic.hpp"
#include "data/read_ahead.hpp"
#include "distances/distances.hpp"

namespace coincide {

// Estimates for the model score = item + rater + residual, or derivatives by them.
struct Components {
  double item = 0;      // variance of the items' true scores; may be negative
  double within = 0;    // variance of one item's scores: rater + residual
  double residual = 0;  // the same without the raters' biases, if the model knows the raters
  double k = 0;         // scores in an item's mean
};

// The mean square of items is residual + k0 * item. That of raters is residual + n0 * rater.
struct AnovaTable {
  Components components;
  double k0, n0, df_items, df_raters, df_residual;
};

// The rows and sums of a Statistic, which all the forms of one model share.
class Anova : public Summands {
 public:
  // Components without degrees of freedom are NaN.
  virtual AnovaTable table(Sums sums) const = 0;
  // Sets the gradient of a function of the components, given its derivatives by them.
  virtual void differentiate(Sums sums, const Components& by, Gradient gradient) const = 0;
};

template <class Entry>
class AnovaOf : public StatisticOf<Entry, Anova> {
 public:
  AnovaOf(SharedRows<Entry> rows, std::shared_ptr<const Scores> scores)
      : StatisticOf<Entry, Anova>(std::move(rows), 1), scores_(std::move(scores)) {}

 protected:
  struct Spread {
    double n, mean, squares;  // the mean is measured from `origin`
  };
  // Measuring from the item's first score makes the squares exactly 0 if all its scores agree.
  Spread spread_of(size_t row, double origin) const {
    const auto entries = this->rows()[row];
    read_ahead(this->rows(), row, *scores_);
    const double first = (*scores_)[entries[0].code];
    double n = 0, total = 0, squares = 0;
    for (const Entry& entry : entries) {
      n += static_cast<double>(count_of(entry));
      total += static_cast<double>(count_of(entry)) * ((*scores_)[entry.code] - first);
    }
    const double mean = total / n;
    for (const Entry& entry : entries) {
      const double deviation = (*scores_)[entry.code] - first - mean;
      squares += static_cast<double>(count_of(entry)) * deviation * deviation;
    }
    return {n, first - origin + mean, squares};
  }

  // Of value(first entry) in a sample of the rows, the one nearest to `mean`. A few far scores drag
  // the mean away from the rest, and squares about it would leave a resample without them no
  // digits.
  template <class Value>
  double nearest_to(double mean, Value value) const {
    const Rows<Entry>& rows = this->rows();
    double nearest = HUGE_VAL;
    for (size_t row = 0; row < rows.size(); row += rows.size() / kBlock + 1) {
      if (rows[row].empty() || rows.weight(row) == 0) continue;
      const double own = value(rows[row][0]);
      if (std::abs(own - mean) < std::abs(nearest - mean)) nearest = own;
    }
    return nearest < HUGE_VAL ? nearest : mean;
  }

  std::shared_ptr<const Scores> scores_;
};

// A difference of sums of squares, or 0 if it is no more than their rounding.
inline double beyond_rounding(double difference, double scale) {
  return difference > 1e-13 * scale ? difference : 0;
}

using SharedAnova = std::shared_ptr<const Anova>;
SharedAnova one_way_anova(SharedRows<LabelCount> profiles, std::shared_ptr<const Scores> scores);
SharedAnova two_way_anova(SharedRows<Label> items, std::shared_ptr<const Scores> scores);

}  // namespace coincide
