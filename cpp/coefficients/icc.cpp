#include "coefficients/icc.hpp"

#include <cmath>

namespace coincide {
namespace {

using SharedScores = std::shared_ptr<const Scores>;

class Icc final : public Statistic {
 public:
  Icc(SharedAnova analysis, SharedScores by_code, IccForm chosen)
      : anova(std::move(analysis)), scores(std::move(by_code)), form(chosen) {}

  size_t n_rows() const override { return anova->n_rows(); }
  Count weight(size_t row) const override { return anova->weight(row); }
  Count n_labels(size_t row) const override { return anova->n_labels(row); }
  size_t n_sums() const override { return anova->n_sums(); }
  void add_terms(size_t row, Terms& terms) const override { anova->add_terms(row, terms); }
  bool add_feature_terms(const Features& features, Terms& terms) const override {
    return anova->add_feature_terms(features, terms);
  }

  Agreement evaluate(Sums sums, Gradient gradient) const override {
    std::fill(gradient.begin(), gradient.end(), 0.0);
    const Components parts = anova->table(sums).components;
    const auto kind =
        form.model == IccModel::consistency ? &Components::residual : &Components::within;
    const double k = form.average ? parts.k : 1;
    const double error = parts.*kind / k, total = parts.item + error;
    // At or past the pole. A negative total would turn the worst agreement into a value above 1.
    if (!(total > 1e-12 * error)) return {kUndefined, error, total};
    if (!gradient.empty()) {
      const double by_error = -parts.item / total / total;
      Components by{.item = error / total / total, .k = form.average ? -by_error * error / k : 0};
      by.*kind = by_error / k;
      anova->differentiate(sums, by, gradient);
    }
    return {parts.item / total, error, total};
  }

  const SharedAnova anova;
  const SharedScores scores;
  const IccForm form;
};

template <class Entry>
Definition define_on(SharedAnova (*analyse)(SharedRows<Entry>, SharedScores), SharedScores scores,
                     IccForm form) {
  return {Binder<Entry>([=](SharedRows<Entry> rows) -> SharedStatistic {
    return std::make_shared<Icc>(analyse(std::move(rows), scores), scores, form);
  })};
}

Definition define_icc(SharedScores scores, IccForm form) {
  return form.model == IccModel::one_way ? define_on(one_way_anova, std::move(scores), form)
                                         : define_on(two_way_anova, std::move(scores), form);
}

}  // namespace

Definition icc(Scores scores, IccForm form) {
  return define_icc(std::make_shared<const Scores>(std::move(scores)), form);
}

Fit with_form(const Fit& fit, IccForm form) {
  const auto& known = dynamic_cast<const Icc&>(*fit.items);
  if ((known.form.model == IccModel::one_way) != (form.model == IccModel::one_way)) {
    throw std::logic_error("one-way and two-way forms have different sums");
  }
  Fit other = fit;
  other.definition = define_icc(known.scores, form);
  other.items = std::make_shared<Icc>(known.anova, known.scores, form);
  other.agreement = other.items->evaluate(other.totals.sums);
  return other;
}

std::optional<IccForm> icc_form(const Fit& fit) {
  const auto* known = dynamic_cast<const Icc*>(fit.items.get());
  return known ? std::optional(known->form) : std::nullopt;
}

AnovaTable anova_table(const Fit& fit) {
  return dynamic_cast<const Icc&>(*fit.items).anova->table(fit.totals.sums);
}

}  // namespace coincide
