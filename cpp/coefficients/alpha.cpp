// Krippendorff's alpha (Krippendorff 2011), over the n labels of items that have two or more:
//
//   alpha = 1 - Do / De,   Do = sum over items of within / (m - 1) / n,   De = pairs / (n (n - 1))
//
// where `within` sums the distances over the ordered pairs of an item's m labels, and `pairs`
// over the ordered pairs of all n.
#include "coefficients/definitions.hpp"
#include "coefficients/margin.hpp"
#include "coefficients/within_groups.hpp"

namespace coincide {
namespace {

struct AlphaParts {
  double disagreement, n, pairs;

  Agreement agreement() const {
    if (!(n > 1)) return {kUndefined, kUndefined, kUndefined};
    const double value = pairs > 0 ? 1 - (n - 1) * disagreement / pairs : kUndefined;
    return {value, disagreement / n, pairs / (n * (n - 1))};
  }

  // Derivatives of 1 - (n - correction) * disagreement / pairs by each part.
  AlphaParts derivatives(double correction) const {
    const double factor = (n - correction) / pairs;
    return {-factor, -disagreement / pairs, factor * disagreement / pairs};
  }
};

class AlphaBase : public StatisticOf<LabelCount> {
 public:
  explicit AlphaBase(SharedRows<LabelCount> profiles) : StatisticOf(std::move(profiles), 2) {}

  Agreement evaluate(Sums sums, Gradient gradient) const final {
    return measure(sums, 1, gradient).agreement();
  }
  // Gwet (2014, chapter 5) linearises alpha without its small-sample correction.
  void published_gradient(Sums sums, Gradient gradient) const final { measure(sums, 0, gradient); }

 private:
  virtual AlphaParts measure(Sums sums, double correction, Gradient gradient) const = 0;
};

class Alpha final : public AlphaBase {
 public:
  Alpha(SharedRows<LabelCount> profiles, SharedDistance distance)
      : AlphaBase(std::move(profiles)), margin_(std::move(distance), rows(), 1) {}

  size_t n_sums() const override { return margin_.end(); }
  size_t cost() const override { return 20 + margin_.cost(); }

  void add_terms(size_t row, Terms& terms) const override {
    const auto profile = rows()[row];
    margin_.distance().read_ahead(rows(), row);
    const double within = margin_.add_and_compare(profile, terms);
    terms.add(0, within / static_cast<double>(n_labels_in(profile) - 1));
  }

  bool add_feature_terms(const Features& f, Terms& terms) const override {
    terms.add(0, 2 * (f[Feature::within] + f[Feature::variance]));  // 2 m W / (m - 1)
    return margin_.add_moments(f[Feature::size], f[Feature::sum],
                               f[Feature::between] + f[Feature::within], terms);
  }

 private:
  AlphaParts measure(Sums sums, double correction, Gradient gradient) const override {
    const auto [n, pairs] = margin_.measure(sums);
    const AlphaParts parts{sums[0], n, pairs};
    if (gradient.empty()) return parts;
    const AlphaParts by = parts.derivatives(correction);
    gradient[0] = by.disagreement;
    margin_.differentiate(sums, by.n, by.pairs, gradient);
    return parts;
  }

  Margin margin_;
};

// Interval alpha on mid-ranks. The ranks depend on the sums, so disagreement cannot be summed
// ahead: after the count of each category come the weights of "groups" of labels, whose spread is
// measured once the ranks are known. Where pairs of categories are few, a group is one; otherwise
// it is a whole profile, which keeps the cost linear in the data.
class OrdinalAlpha final : public AlphaBase {
 public:
  OrdinalAlpha(SharedRows<LabelCount> profiles, size_t n_categories)
      : AlphaBase(std::move(profiles)), n_categories_(n_categories), by_pairs_(has_few_pairs()) {
    for (Code high = 1; by_pairs_ && high < n_categories; ++high) {
      for (Code low = 0; low < high; ++low) {
        const LabelCount pair[] = {{low, 1}, {high, 1}};
        pairs_.append(pair);
      }
    }
  }

  size_t n_sums() const override { return n_categories_ + groups().size(); }
  size_t cost() const override { return 20 + 3 * (n_categories_ + groups().entries.size()); }

  void add_terms(size_t row, Terms& terms) const override {
    const auto profile = rows()[row];
    const double share = 1 / static_cast<double>(n_labels_in(profile) - 1);
    for (const auto [code, count] : profile) terms.add(code, static_cast<double>(count));
    if (!by_pairs_) return terms.add(n_categories_ + row, share);
    for (size_t i = 1; i < profile.size(); ++i) {
      const size_t first_pair = n_categories_ + profile[i].code * (profile[i].code - 1) / 2;
      for (size_t j = 0; j < i; ++j) {
        terms.add(first_pair + profile[j].code, share * static_cast<double>(profile[i].count) *
                                                    static_cast<double>(profile[j].count));
      }
    }
  }

 private:
  bool has_few_pairs() const {
    if (n_categories_ <= 16) return true;
    const size_t n_entries = rows().entries.size();
    if (n_categories_ * n_categories_ > n_entries) return false;
    size_t n_terms = 0;
    for (size_t row = 0; row < n_rows(); ++row) n_terms += rows()[row].size() * rows()[row].size();
    return n_terms <= 16 * n_entries;
  }
  const Profiles& groups() const { return by_pairs_ ? pairs_ : rows(); }

  AlphaParts measure(Sums sums, double correction, Gradient gradient) const override {
    Buffer<double> ranks(n_categories_);
    AlphaParts parts{0, 0, 0};
    for (size_t code = 0; code < n_categories_; ++code) {
      ranks[code] = parts.n + sums[code] / 2;
      parts.n += sums[code];
    }
    for (size_t code = 0; code < n_categories_; ++code) {
      parts.pairs += sums[code] * (ranks[code] - parts.n / 2) * (ranks[code] - parts.n / 2);
    }
    parts.pairs *= 2 * parts.n;

    std::fill(gradient.begin(), gradient.end(), 0.0);  // first the disagreement's derivatives
    const Profiles& all = groups();
    for (size_t group = 0; group < all.size(); ++group) {
      const auto labels = all[group];
      const double weight = sums[n_categories_ + group];
      if (labels.size() < 2 || (weight == 0 && gradient.empty())) continue;
      const double origin = ranks[labels[0].code];
      double m = 0, moment = 0, squares = 0;
      for (const auto [code, count] : labels) {
        const double x = ranks[code] - origin, n = static_cast<double>(count);
        m += n;
        moment += n * x;
        squares += n * x * x;
      }
      const double within = 2 * (m * squares - moment * moment);
      parts.disagreement += weight * within;
      if (gradient.empty()) continue;
      gradient[n_categories_ + group] = within;
      for (const auto [code, count] : labels) {
        gradient[code] +=
            4 * weight * static_cast<double>(count) * (m * (ranks[code] - origin) - moment);
      }
    }
    if (!gradient.empty()) apply_chain_rule(sums, parts, correction, gradient);
    return parts;
  }

  // A label raises its own mid-rank by 1/2 and every higher one by 1. And since
  // pairs = n (n^3 - sum of count^3) / 6, its derivative is pairs / n + n (n^2 - count^2) / 2.
  void apply_chain_rule(Sums sums, const AlphaParts& parts, double correction,
                        Gradient gradient) const {
    const AlphaParts by = parts.derivatives(correction);
    const double n = parts.n;
    double higher = 0;
    for (size_t code = n_categories_; code--;) {
      const double by_rank = gradient[code];
      gradient[code] = by.disagreement * (higher + by_rank / 2) + by.n +
                       by.pairs * (parts.pairs / n + n * (n * n - sums[code] * sums[code]) / 2);
      higher += by_rank;
    }
    for (double& by_group : gradient.subspan(n_categories_)) by_group *= by.disagreement;
  }

  size_t n_categories_;
  bool by_pairs_;
  Profiles pairs_;
};

}  // namespace

Definition krippendorff_alpha(SharedDistance distance) {
  return alpha_within_groups(define<Alpha, LabelCount>(distance), distance);
}
Definition ordinal_alpha(size_t n_categories) {
  return ordinal_alpha_within_groups(define<OrdinalAlpha, LabelCount>(n_categories), n_categories);
}

}  // namespace coincide
