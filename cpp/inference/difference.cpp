#include "inference/difference.hpp"

#include <cmath>

#include "data/assemble.hpp"
#include "inference/prior.hpp"

namespace coincide {
namespace {

// The rows and the sums are a's, followed by b's.
class Difference final : public Statistic {
 public:
  Difference(SharedStatistic a, SharedStatistic b)
      : a_(std::move(a)), b_(std::move(b)), a_rows_(a_->n_rows()), a_sums_(a_->n_sums()) {}

  size_t n_rows() const override { return a_rows_ + b_->n_rows(); }
  Count weight(size_t row) const override {
    return row < a_rows_ ? a_->weight(row) : b_->weight(row - a_rows_);
  }
  Count n_labels(size_t row) const override {
    return row < a_rows_ ? a_->n_labels(row) : b_->n_labels(row - a_rows_);
  }
  size_t n_sums() const override { return a_sums_ + b_->n_sums(); }
  size_t cost() const override { return a_->cost() + b_->cost(); }

  void add_terms(size_t row, Terms& terms) const override {
    if (row < a_rows_) return a_->add_terms(row, terms);
    thread_local Terms own;
    own.clear();
    b_->add_terms(row - a_rows_, own);
    for (const Term& term : own) terms.add(a_sums_ + term.sum, term.amount);
  }

  Agreement evaluate(Sums sums, Gradient gradient) const override {
    const size_t split = gradient.empty() ? 0 : a_sums_;
    const double a = a_->evaluate(sums.first(a_sums_), gradient.first(split)).value;
    const double b = b_->evaluate(sums.subspan(a_sums_), gradient.subspan(split)).value;
    for (double& by_sum : gradient.subspan(split)) by_sum = -by_sum;
    return {a - b, kUndefined, kUndefined};
  }

 private:
  SharedStatistic a_, b_;
  size_t a_rows_, a_sums_;
};

// Appends each item's row of the fit, counted from `first`.
void append_rows(const Fit& fit, size_t n_items, Code first, Buffer<Code>& out) {
  const std::span<const Code> rows = std::visit(
      [&]<class Entry>(const Binder<Entry>&) {
        return std::span<const Code>(fit.data->indexed<Entry>().row_of);
      },
      fit.definition.bind);
  if (rows.size() != n_items) throw InputError("every item of a paired comparison needs a unit");
  for (const Code row : rows) out.push_back(row == kMissing ? kMissing : first + row);
}

}  // namespace

ConfidenceCurve paired_curve(const Fit& a, std::span<const Code> units_a, const Fit& b,
                             std::span<const Code> units_b, size_t n_units, Range range) {
  if (std::isnan(a.agreement.value - b.agreement.value)) return {};
  const SharedStatistic first = bind_with_prior(a);
  const auto both = std::make_shared<const Difference>(first, bind_with_prior(b));
  check_size(both->n_rows());
  const auto b_begin = static_cast<Code>(first->n_rows());

  Buffer<Code> units(units_a.begin(), units_a.end()), rows;
  units.insert(units.end(), units_b.begin(), units_b.end());
  append_rows(a, units_a.size(), 0, rows);
  append_rows(b, units_b.size(), b_begin, rows);
  const Assembly members = assemble({units, {}, rows, n_units, 0});

  // A pseudo-item keeps its family on both sides, and meets every degree of noise.
  Profiles pseudo_units;
  for (size_t i = 0; i < kPseudoItems; ++i) {
    const size_t partner = i - i % kFamilySize + (i + i / kFamilySize) % kFamilySize;
    const LabelCount pair[] = {{static_cast<Code>(a.items->n_rows() + i), 1},
                               {static_cast<Code>(b_begin + b.items->n_rows() + partner), 1}};
    pseudo_units.append(pair);
  }
  const SharedRows<LabelCount> distinct = tally_profiles(members.items, both->n_rows()).rows;
  return ConfidenceCurve(cluster_units(both, *distinct, pseudo_units), sum_rows(*both).sums, range,
                         kDifferenceRules);
}

}  // namespace coincide
