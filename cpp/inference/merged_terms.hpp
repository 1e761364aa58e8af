#pragma once

#include "coefficients/statistic.hpp"

namespace coincide {

// Builds rows of terms that name each sum at most once and have no zero amounts.
class TermMerger {
 public:
  explicit TermMerger(const Statistic& statistic)
      : statistic_(statistic), amounts_(statistic.n_sums(), 0.0) {}

  // Adds `copies` of one of the statistic's rows to the row being built.
  void add(size_t row, double copies) {
    if (statistic_.n_labels(row) == 0) return;
    terms_.clear();
    statistic_.add_terms(row, terms_);
    for (const Term& term : terms_) {
      if (amounts_[term.sum] == 0) touched_.push_back(term.sum);
      amounts_[term.sum] += copies * term.amount;
    }
  }

  void end_row(Rows<Term>& out) {
    for (const Offset sum : touched_) {
      if (amounts_[sum] != 0) out.entries.push_back({sum, amounts_[sum]});
      amounts_[sum] = 0;
    }
    touched_.clear();
    out.end_row();
  }

 private:
  const Statistic& statistic_;
  Terms terms_;
  Buffer<double> amounts_;
  Buffer<Offset> touched_;
};

}  // namespace coincide
