// The least-squares fit of score = item + rater, in memory linear in the raters.
#pragma once

#include "distances/distances.hpp"

namespace coincide {

struct RaterEffects {
  struct Rater {
    double n_scores = 0;
    double mean = 0;
    double offset = 0;       // the rater's effect, less their mean score
    double information = 0;  // the diagonal of the normal equations: 1 - 1/n over their items
  };
  std::vector<Rater> raters;  // by id
  double n_items = 0, n_scores = 0, n_raters = 0;
  double n_groups = 0;  // of raters linked by shared items; each has an arbitrary level

  RaterEffects(const Items& items, const Scores& scores);
  bool is_complete() const { return n_scores == n_items * n_raters; }
};

}  // namespace coincide
