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

ConfidenceCurve paired_curve(const Fit& a, const Fit& b, Pairing pairing, Range range) {
  const auto [units_a, units_b, n_units] = pairing;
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

DifferenceTest test(const std::function<Interval(double)>& interval_at, double level) {
  return {interval_at(level), pvalue_of(interval_at, 0)};
}

}  // namespace

DifferenceTest compare_paired(const Intervals& a, const Intervals& b, Pairing pairing,
                              double level) {
  const double first = a.fit().agreement.value, second = b.fit().agreement.value;
  if (first < second) {  // so that the order of the two changes only the sign
    std::swap(pairing.units_a, pairing.units_b);
    const auto [reverse, pvalue] = compare_paired(b, a, pairing, level);
    return {{-reverse.high, -reverse.low}, pvalue};
  }
  const Range range{a.range().low - b.range().high, a.range().high - b.range().low};
  const ConfidenceCurve curve = paired_curve(a.fit(), b.fit(), pairing, range);
  const bool may_miss_extremes =
      curve.is_thin() && !(a.long_scale().empty() && b.long_scale().empty());
  const auto interval_at = [&](double at) -> Interval {
    const auto [low, high] = curve.interval(at);
    if (!may_miss_extremes || std::isnan(low)) return {low, high};
    // An unseen extreme item may move one side and not the other.
    const auto of_a = a.curve().margins_for_tails(at), of_b = b.curve().margins_for_tails(at);
    const double value = first - second;
    return {std::max(value - std::hypot(value - low, of_a[0], of_b[1]), range.low),
            std::min(value + std::hypot(high - value, of_a[1], of_b[0]), range.high)};
  };
  return test(interval_at, level);
}

// Each limit joins the two margins that lead to it (Newcombe 1998; Zou and Donner 2008).
DifferenceTest compare_independent(const Intervals& a, const Intervals& b, double level) {
  const double first = a.fit().agreement.value, second = b.fit().agreement.value;
  const auto interval_at = [&](double at) -> Interval {
    const Interval of_a = a.over_items(at), of_b = b.over_items(at);
    return {first - second - std::hypot(first - of_a.low, of_b.high - second),
            first - second + std::hypot(of_a.high - first, second - of_b.low)};
  };
  return test(interval_at, level);
}

}  // namespace coincide
