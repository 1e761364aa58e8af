#pragma once

#include "coefficients/statistic.hpp"
#include "distances/distance.hpp"

namespace coincide {

// The sums that describe a pool of labels well enough to give the disagreement expected by
// chance: a mass for each category, or for squared differences just three moments, however many
// distinct scores there are. They occupy the sums from `first` on.
class Margin {
 public:
  Margin(SharedDistance distance, const Profiles& profiles, size_t first);

  size_t end() const { return first_ + (scores_.empty() ? distance_->n_categories() : 3); }
  size_t cost() const { return scores_.empty() ? distance_->spread_cost(end() - first_) : 3; }

  // Adds a profile's labels, each with the given mass.
  void add(std::span<const LabelCount> profile, double mass, Terms& terms) const;

  // Adds a profile as `add` does with mass 1, and returns the distance's `within` for it.
  double add_and_compare(std::span<const LabelCount> profile, Terms& terms) const {
    if (scores_.empty()) return add(profile, 1, terms), distance_->within(profile);
    // Moments about the item's own first score keep its digits, and are then moved to the origin.
    const double first = scores_[profile[0].code], shift = first - origin_;
    double n = 0, sum = 0, squares = 0;
    for (const auto [code, count] : profile) {
      const double x = scores_[code] - first,
                   copies = static_cast<double>(static_cast<std::int64_t>(count));
      n += copies;
      sum += copies * x;
      squares += copies * x * x;
    }
    if (n > 64) return add(profile, 1, terms), distance_->within(profile);
    add_moments(n, sum + n * shift, squares + shift * (2 * sum + n * shift), terms);
    return 2 * (n * squares - sum * sum);
  }

  // The same for scores that are known by their moments about any origin. False unless the
  // distance is a squared difference.
  bool add_moments(double n, double sum, double squares, Terms& terms) const {
    if (scores_.empty()) return false;
    terms.add(first_, n);
    terms.add(first_ + 1, sum);
    terms.add(first_ + 2, squares);
    return true;
  }

  const Distance& distance() const { return *distance_; }

  struct Pool {
    double mass;
    double pairs;  // the sum of distances over all ordered pairs
  };
  Pool measure(Sums sums) const;

  // Sets this margin's part of the gradient of f(mass, pairs), given f's two derivatives.
  void differentiate(Sums sums, double by_mass, double by_pairs, Gradient gradient) const;

 private:
  SharedDistance distance_;
  std::span<const double> scores_;
  double origin_ = 0;
  size_t first_;
};

}  // namespace coincide
