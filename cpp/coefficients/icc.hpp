// Intraclass correlations (Shrout and Fleiss 1979; McGraw and Wong 1996). Every form is
//
//   item / (item + error / k)
//
// where the error includes the raters' biases except for consistency, and k is 1 for one score.
#pragma once

#include "coefficients/anova.hpp"
#include "coefficients/fit.hpp"

namespace coincide {

enum class IccModel { one_way, agreement, consistency };

struct IccForm {
  IccModel model;
  bool average;
};

Definition icc(Scores scores, IccForm form);

// Nothing for the fit of another coefficient.
std::optional<IccForm> icc_form(const Fit& fit);

// These take the fit of an ICC. Another form of the same analysis, one-way or two-way, needs no
// pass over the data.
Fit with_form(const Fit& fit, IccForm form);
AnovaTable anova_table(const Fit& fit);

}  // namespace coincide
