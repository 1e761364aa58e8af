#include "coefficients/within_groups.hpp"

#include <cmath>

#include "coefficients/group_chance.hpp"
#include "data/buckets.hpp"
#include "data/rater_planes.hpp"
#include "distances/distances.hpp"
#include "encode/factorize.hpp"

namespace coincide {
namespace {

constexpr double kMaxLabelPairs = 5e7;

// A row's terms in one ratio. Light's kappa has a ratio for each pair of raters, and the others
// one.
struct Part {
  Code ratio;
  double weight, disagreement, chance;
};

// What `observed` and `expected` are in: offset + factor * distance.
struct Reporting {
  double offset, factor;
};
Reporting as_agreement(const Distance& distance) { return {1, -1 / distance.largest()}; }

// The mean of 1 - Do / De over the ratios that have one.
template <class Entry>
class WithinGroups final : public StatisticOf<Entry> {
 public:
  WithinGroups(SharedRows<Entry> rows, Rows<Part> parts, size_t n_ratios, Reporting reporting)
      : StatisticOf<Entry>(std::move(rows), 2),
        parts_(std::move(parts)),
        n_ratios_(n_ratios),
        reporting_(reporting) {}

  Count n_labels(size_t row) const override {
    return parts_[row].empty() ? 0 : StatisticOf<Entry>::n_labels(row);
  }
  size_t n_sums() const override { return 3 * n_ratios_; }

  void add_terms(size_t row, Terms& terms) const override {
    for (const Part& part : parts_[row]) {
      terms.add(3 * size_t{part.ratio}, part.weight);
      terms.add(3 * size_t{part.ratio} + 1, part.disagreement);
      terms.add(3 * size_t{part.ratio} + 2, part.chance);
    }
  }

  Agreement evaluate(Sums sums, Gradient gradient) const override {
    std::fill(gradient.begin(), gradient.end(), 0.0);
    double n = 0, ratio = 0, observed = 0, expected = 0;
    for (size_t first = 0; first < sums.size(); first += 3) {
      const double weight = sums[first], disagreement = sums[first + 1], chance = sums[first + 2];
      if (!(weight > 0 && chance > 1e-12 * disagreement)) continue;
      ++n;
      ratio += disagreement / chance;
      observed += disagreement / weight;
      expected += chance / weight;
      if (gradient.empty()) continue;
      gradient[first + 1] = -1 / chance;
      gradient[first + 2] = disagreement / chance / chance;
    }
    if (n == 0) return {kUndefined, kUndefined, kUndefined};
    for (double& by_sum : gradient) by_sum /= n;
    return {1 - ratio / n, reporting_.offset + reporting_.factor * observed / n,
            reporting_.offset + reporting_.factor * expected / n};
  }

 private:
  Rows<Part> parts_;
  size_t n_ratios_;
  Reporting reporting_;
};

// within(row) sums the distances over the ordered pairs of a row's labels.
template <class Entry, class Within>
SharedStatistic one_ratio(const SharedRows<Entry>& rows, const Ballots& ballots,
                          const Distance& distance, Reporting reporting, Within within) {
  const Buffer<ChanceTerm> terms = chance_terms(ballots, distance);
  Rows<Part> parts = build_rows<Part>(
      rows->size(), [&](size_t row) { return size_t{terms[row].weight > 0}; },
      [&](size_t row, Part* out) {
        const auto m = static_cast<double>(n_labels_in((*rows)[row]));
        const double weight = terms[row].weight;
        if (weight > 0)
          *out++ = {0, weight, weight * within(row) / (m * (m - 1)), terms[row].chance};
        return out;
      });
  return std::make_shared<WithinGroups<Entry>>(rows, std::move(parts), 1, reporting);
}

SharedStatistic on_profiles(const SharedRows<LabelCount>& rows, const Distance& distance,
                            bool as_alpha) {
  return one_ratio(rows, ballots_of(*rows, 2, as_alpha), distance,
                   as_alpha ? Reporting{0, 1} : as_agreement(distance),
                   [&](size_t row) { return distance.within((*rows)[row]); });
}

SharedStatistic on_raters(const SharedRows<Label>& rows, const Distance& distance, size_t n_raters,
                          std::optional<RaterId> first) {
  const auto read = [&](size_t row, Buffer<Vote>& out) {
    const auto labels = (*rows)[row];
    if (labels.size() < 2) return 0.0;
    const double mass = 1 / static_cast<double>(labels.size());
    for (const Label& label : labels) out.push_back({label.rater, label.code, mass});
    return 1.0;
  };
  const auto within = [&](size_t row) {
    const auto labels = (*rows)[row];
    if (!first) return distance.within(labels);
    const bool swapped = labels[0].rater != *first;
    return 2 * distance.between(labels[swapped].code, labels[!swapped].code);
  };
  return one_ratio(rows, {rows->grouping, rows->weights, read, n_raters, first}, distance,
                   as_agreement(distance), within);
}

size_t n_raters_in(const Items& items) {
  size_t n = 0;
  for (const Label& label : items.entries) n = std::max(n, size_t{label.rater} + 1);
  return n;
}

struct LabelPair {
  Key raters;
  Code earlier, later;
};

// Each row's pairs of labels, in order of their raters.
Rows<LabelPair> label_pairs(const Items& items) {
  if (count_label_pairs(items) > kMaxLabelPairs) {
    throw InputError(
        "within groups, Light's kappa is limited to 50,000,000 pairs of labels; use conger_kappa "
        "or krippendorff_alpha, which have no such limit");
  }
  const auto n_pairs = [&](size_t row) { return items[row].size() * (items[row].size() - 1) / 2; };
  return build_rows<LabelPair>(items.size(), n_pairs, [&](size_t row, LabelPair* out) {
    thread_local std::vector<Label> labels;
    labels.assign(items[row].begin(), items[row].end());
    std::sort(labels.begin(), labels.end());
    for (auto a = labels.begin(); a != labels.end(); ++a) {
      for (auto b = a + 1; b != labels.end(); ++b)
        *out++ = {Key{a->rater} << 32 | b->rater, a->code, b->code};
    }
    return out;
  });
}

// Each pair of labels is an item of Cohen's kappa, whose group is its group and its two raters.
SharedStatistic on_pairs(const SharedRows<Label>& rows, const Distance& distance) {
  const Rows<LabelPair> pairs = label_pairs(*rows);
  const size_t n = pairs.entries.size();
  Grouping grouping{Buffer<Code>(n), Buffer<Offset>(n), rows->grouping.mirror};
  Buffer<Count> weights(n);
  for (size_t row = 0; row < pairs.size(); ++row) {
    Offset model = pairs.offsets[rows->grouping.model(row)];  // has all of the row's raters
    for (Offset i = pairs.offsets[row]; i < pairs.offsets[row + 1]; ++i) {
      while (pairs.entries[model].raters != pairs.entries[i].raters) ++model;
      grouping.of_row[i] = rows->grouping.of_row[row];
      grouping.model_of[i] = model;
      weights[i] = rows->weight(row);
    }
  }
  const Factors ratios = factorize(n, [&](size_t begin, size_t size, Key* out) {
    for (size_t i = begin; i < begin + size; ++i) *out++ = pairs.entries[i].raters;
  });
  grouping.of_row = factorize(n, [&](size_t begin, size_t size, Key* out) {
                      for (size_t i = begin; i < begin + size; ++i)
                        *out++ = Key{ratios.codes[i]} << 32 | grouping.of_row[i];
                    }).codes;
  const auto read = [&](size_t i, Buffer<Vote>& out) {
    out.push_back({0, pairs.entries[i].earlier, 1});
    out.push_back({1, pairs.entries[i].later, 1});
    return 1.0;
  };
  const Buffer<ChanceTerm> terms = chance_terms({grouping, weights, read, 2, 0}, distance);
  Rows<Part> parts = build_rows<Part>(
      pairs.size(), [&](size_t row) { return pairs[row].size(); },
      [&](size_t row, Part* out) {
        for (Offset i = pairs.offsets[row]; i < pairs.offsets[row + 1]; ++i) {
          const double apart = distance.between(pairs.entries[i].earlier, pairs.entries[i].later);
          if (terms[i].weight > 0) *out++ = {ratios.codes[i], 1, apart, terms[i].chance};
        }
        return out;
      });
  return std::make_shared<WithinGroups<Label>>(
      rows, std::move(parts), std::max<size_t>(ratios.keys.size(), 1), as_agreement(distance));
}

// 1 - (1 - pooled value) * across / within. Those two sums follow the pooled coefficient's.
class Discounted final : public StatisticOf<LabelCount> {
 public:
  Discounted(const SharedRows<LabelCount>& profiles, SharedStatistic pooled,
             const Distance& distance)
      : StatisticOf(profiles, 2), pooled_(std::move(pooled)), first_(pooled_->n_sums()) {
    const Ballots ballots = ballots_of(rows(), 2, false);
    within_ = chance_terms(ballots, distance);
    Grouping all = rows().grouping;
    std::fill(all.of_row.begin(), all.of_row.end(), 0);
    const auto read = [&](size_t row, Buffer<Vote>& out) {
      return within_[row].weight > 0 ? ballots.read(row, out) : 0;
    };
    across_ = chance_terms({all, rows().weights, read}, distance);
  }

  Count n_labels(size_t row) const override {
    return within_[row].weight > 0 ? StatisticOf::n_labels(row) : 0;
  }
  size_t n_sums() const override { return first_ + 2; }
  size_t cost() const override { return pooled_->cost(); }

  void add_terms(size_t row, Terms& terms) const override {
    pooled_->add_terms(row, terms);
    terms.add(first_, within_[row].chance);
    terms.add(first_ + 1, across_[row].chance);
  }

  Agreement evaluate(Sums sums, Gradient gradient) const override {
    const Gradient own = gradient.first(gradient.empty() ? 0 : first_);
    const Agreement pooled = pooled_->evaluate(sums.first(first_), own);
    const double within = sums[first_], across = sums[first_ + 1], rest = 1 - pooled.value;
    if (!gradient.empty()) gradient[first_] = gradient[first_ + 1] = 0;
    if (across == 0) return pooled;  // one label throughout, which the groups cannot explain
    if (!(within > 1e-12 * across && across > 0)) return {kUndefined, pooled.observed, 1};
    if (!gradient.empty()) {
      for (double& by_sum : own) by_sum *= across / within;
      gradient[first_] = rest * across / within / within;
      gradient[first_ + 1] = -rest / within;
    }
    return {1 - rest * across / within, pooled.observed,
            1 - (1 - pooled.expected) * within / across};
  }

 private:
  SharedStatistic pooled_;
  size_t first_;
  Buffer<ChanceTerm> within_, across_;
};

// Krippendorff's ordinal distance is the squared difference of these.
Scores mid_ranks(const Profiles& profiles, size_t n_categories) {
  Scores ranks(n_categories, 0.0);
  const auto copies = [&](size_t row) {
    return n_labels_in(profiles[row]) < 2 ? 0 : profiles.weight(row);
  };
  const Count of_one_item = profiles.grouping.mirror.empty() ? 1 : 2;
  const Rows<Offset> groups = rows_by_group(profiles.grouping.of_row);
  for (size_t group = 0; group < groups.size(); ++group) {
    Count total = 0;
    for (const Offset row : groups[group]) total += copies(row);
    if (total <= of_one_item) continue;
    for (const Offset row : groups[group]) {
      for (const auto [code, count] : profiles[row])
        ranks[code] += static_cast<double>(copies(row) * count);
    }
  }
  double below = 0;
  for (double& rank : ranks) {
    below += rank;
    rank = below - rank / 2;
  }
  return ranks;
}

template <class Entry, class Bind>
Definition with_groups(Definition pooled, Bind bind) {
  return {Binder<Entry>(
      [plain = std::get<Binder<Entry>>(std::move(pooled.bind)), bind](SharedRows<Entry> rows) {
        return rows->grouping.empty() ? plain(std::move(rows)) : bind(rows);
      })};
}

}  // namespace

Definition alpha_within_groups(Definition pooled, SharedDistance distance) {
  return with_groups<LabelCount>(
      std::move(pooled), [=](const auto& rows) { return on_profiles(rows, *distance, true); });
}

Definition ordinal_alpha_within_groups(Definition pooled, size_t n_categories) {
  return with_groups<LabelCount>(std::move(pooled), [=](const auto& rows) {
    return on_profiles(rows, *quadratic_distance(mid_ranks(*rows, n_categories)), true);
  });
}

Definition fleiss_within_groups(Definition pooled, SharedDistance distance) {
  return with_groups<LabelCount>(
      std::move(pooled), [=](const auto& rows) { return on_profiles(rows, *distance, false); });
}

Definition conger_within_groups(Definition pooled, SharedDistance distance, size_t n_raters) {
  return with_groups<Label>(std::move(pooled), [=](const auto& rows) {
    return on_raters(rows, *distance, n_raters, std::nullopt);
  });
}

Definition cohen_within_groups(Definition pooled, SharedDistance distance, RaterId first) {
  return with_groups<Label>(std::move(pooled), [=](const auto& rows) {
    return on_raters(rows, *distance, n_raters_in(*rows), first);
  });
}

Definition light_within_groups(Definition pooled, SharedDistance distance) {
  return with_groups<Label>(std::move(pooled),
                            [=](const auto& rows) { return on_pairs(rows, *distance); });
}

Definition discounted_within_groups(Definition pooled, SharedDistance distance) {
  const auto plain = std::get<Binder<LabelCount>>(pooled.bind);
  return with_groups<LabelCount>(std::move(pooled), [=](const auto& rows) -> SharedStatistic {
    return std::make_shared<Discounted>(rows, plain(rows), *distance);
  });
}

}  // namespace coincide
