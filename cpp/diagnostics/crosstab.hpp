// Cohen's kappa of some labels against their references, from the two margins alone:
//
//   kappa = 1 - observed / expected,   expected = sum of own[a] * other[b] * distance(a, b)
//
// One Crosstab is reused for thousands of raters, pairs or windows, so each use costs time in the
// categories it met and not in the whole scale.
#pragma once

#include "diagnostics/comparisons.hpp"

namespace coincide {

// Mean distances, as shares of the largest one; NaN if n is 0.
struct Disagreement {
  double n, observed, expected;
};

class Crosstab {
 public:
  Crosstab(const Distance& distance, std::span<const Code> mirror);

  void clear();
  void add(Code own, Code other, double weight);
  void add(const Comparisons& comparisons, Code cell, double weight);
  void add(const Comparisons& comparisons, std::span<const Code> cells);

  Disagreement finish();

  // After finish(): the category whose share most exceeds that in the references, with both shares.
  // It is kMissing if there is none, or has_many_scores.
  struct Favourite {
    Code code;
    double share, share_in_references;
  };
  Favourite favourite() const;

  // After finish(): a label's term in the linearisation of observed - (1 - kappa) * expected. The
  // terms sum to 0, and kappa's variance is their mean square over n * expected^2.
  double residual(const Comparisons& comparisons, Code cell);

 private:
  void touch(Code code) {
    if (is_long_ && !in_use_[code]) {
      in_use_[code] = true;
      codes_.push_back(code);
    }
  }
  void add_scores(double own, double gap, double distance, double weight);
  void add_few(const Comparisons& comparisons, std::span<const Code> cells);
  void mirror_margins();
  void spread(const std::vector<double>& margin, std::vector<double>& out);

  const Distance& distance_;
  std::span<const Code> mirror_;
  std::span<const double> scores_;  // empty unless has_many_scores
  bool is_long_;
  double n_ = 0, total_ = 0, expected_ = 0;

  std::vector<Code> codes_;  // those in use; on a short scale, all
  std::vector<char> in_use_;
  std::vector<double> own_, other_;        // masses by code
  std::vector<double> to_own_, to_other_;  // by code: the mean distance to a margin
  std::vector<double> masses_, spreads_;   // by place in codes_
  Offset last_reference_ = kMissing;       // the latest that residual() met,
  double last_to_own_ = 0;                 // and the sum of to_own_ over its labels

  struct Scores {
    double sum = 0, squares = 0;  // about origin_
  };
  Scores own_scores_, other_scores_;
  double origin_ = 0;
};

}  // namespace coincide
