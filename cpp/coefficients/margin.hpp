#pragma once

#include "coefficients/distance.hpp"
#include "coefficients/statistic.hpp"
#include "platform/compiler.hpp"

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

  // Continuous scores outgrow the cache; asking for a later row's ahead of time hides the wait.
  void read_ahead(const Profiles& profiles, size_t row) const {
    if (scores_.size() < kLightGrain || row + 8 >= profiles.size()) return;
    for (const LabelCount& entry : profiles[row + 8]) prefetch(&scores_[entry.code]);
  }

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
