#include "judging/held_out.hpp"

#include "coefficients/regroup.hpp"
#include "encode/factorize.hpp"

namespace coincide {
namespace {

constexpr size_t kMaxPairs = 100'000'000;

using Profile = std::span<const LabelCount>;
using Scorer = std::function<Buffer<double>(const Profiles&)>;

class MeanScore final : public StatisticOf<LabelCount> {
 public:
  MeanScore(SharedRows<LabelCount> profiles, const Scorer& scorer)
      : StatisticOf(std::move(profiles), 2), scores_(scorer(rows())) {}
  size_t n_sums() const override { return 2; }
  void add_terms(size_t row, Terms& terms) const override {
    terms.add(0, 1);
    terms.add(1, scores_[row]);
  }
  Agreement evaluate(Sums sums, Gradient gradient) const override {
    if (!(sums[0] > 0)) return {kUndefined, kUndefined, kUndefined};
    const double mean = sums[1] / sums[0];
    if (!gradient.empty()) {
      gradient[0] = -mean / sums[0];
      gradient[1] = 1 / sums[0];
    }
    return {mean, mean, 0};
  }

 private:
  Buffer<double> scores_;
};

Measured mean_score(const Dataset& data, const Scorer& scorer) {
  const Binder<LabelCount> binder = [&](SharedRows<LabelCount> profiles) {
    return std::make_shared<const MeanScore>(std::move(profiles), scorer);
  };
  return measure(bind_rows(binder, data.rows<LabelCount>(), data.design().mirror),
                 data.clusters<LabelCount>());
}

template <class Total>  // total(row, m): the sum of the scores of the row's m labels
Buffer<double> score_rows(const Profiles& profiles, Total total) {
  Buffer<double> scores(profiles.size());
  parallel_for(scores.size(), kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      const auto m = static_cast<double>(n_labels_in(profiles[row]));
      scores[row] = m > 1 ? total(row, m) / m : kUndefined;
    }
  });
  return scores;
}

// Only the one most frequent label can lead without one of its votes, and it then ties with those
// that had one vote fewer.
double majority_hits(Profile profile) {
  Count most = 0, leaders = 0, runners_up = 0;
  for (const LabelCount& entry : profile) most = std::max(most, entry.count);
  for (const LabelCount& entry : profile) {
    leaders += entry.count == most;
    runners_up += entry.count + 1 == most;
  }
  return leaders > 1 ? 0 : static_cast<double>(most) / static_cast<double>(1 + runners_up);
}

template <class Body>  // body(reference, how many of the other labels it is)
void for_references(Profile profile, Code held_out, Body body) {
  for (const auto [code, count] : profile) {
    if (const Count others = count - (code == held_out)) body(code, others);
  }
}

// The (held out, reference) pairs of every row in turn, and where each row's begin.
Rows<Key> list_pairs(const Profiles& profiles) {
  const auto n_pairs = [&](size_t row) {
    size_t total = profiles[row].size() * profiles[row].size();
    for (const LabelCount& entry : profiles[row]) total -= entry.count == 1;
    return total;
  };
  for (size_t row = 0, total = 0; row < profiles.size(); ++row) {
    if ((total += n_pairs(row)) <= kMaxPairs) continue;
    throw InputError(
        "the items hold more than 100,000,000 pairs of different labels to score; score a sample "
        "of the items or raters, with select");
  }
  return build_rows<Key>(profiles.size(), n_pairs, [&](size_t row, Key* out) {
    for (const LabelCount& own : profiles[row]) {
      for_references(profiles[row], own.code,
                     [&](Code code, Count) { *out++ = Key{own.code} << 32 | code; });
    }
    return out;
  });
}

Buffer<double> score_with(const Profiles& profiles, const Metric& metric, bool best) {
  const Rows<Key> pairs = list_pairs(profiles);
  if (pairs.entries.empty()) return Buffer<double>(profiles.size(), kUndefined);
  const Factors distinct = factorize(pairs.entries.size(), [&](size_t begin, size_t n, Key* out) {
    std::copy_n(pairs.entries.data() + begin, n, out);
  });
  Buffer<Code> held_out, references;
  for (const Key key : distinct.keys) {
    held_out.push_back(static_cast<Code>(key >> 32));
    references.push_back(static_cast<Code>(key));
  }
  const Buffer<double> values = metric(std::move(held_out), std::move(references));
  if (values.size() != distinct.keys.size()) throw std::logic_error("not one score a pair");
  return score_rows(profiles, [&](size_t row, double m) {
    const Code* pair = distinct.codes.data() + pairs.offsets[row];
    double total = 0;
    for (const LabelCount& own : profiles[row]) {
      double highest = std::numeric_limits<double>::lowest(), sum = 0;
      for_references(profiles[row], own.code, [&](Code, Count others) {
        highest = std::max(highest, values[*pair]);
        sum += static_cast<double>(others) * values[*pair++];
      });
      total += static_cast<double>(own.count) * (best ? highest : sum / (m - 1));
    }
    return total;
  });
}

}  // namespace

Measured held_out_agreement(const Dataset& data) {
  return mean_score(data, [](const Profiles& profiles) {
    return score_rows(profiles, [&](size_t row, double m) {
      double matches = 0;
      for (const LabelCount& entry : profiles[row]) {
        matches += static_cast<double>(entry.count) * static_cast<double>(entry.count - 1);
      }
      return matches / (m - 1);
    });
  });
}

Measured held_out_accuracy(const Dataset& data) {
  return mean_score(data, [](const Profiles& profiles) {
    return score_rows(profiles, [&](size_t row, double) { return majority_hits(profiles[row]); });
  });
}

Measured held_out_score(const Dataset& data, const Metric& metric, bool best) {
  return mean_score(data,
                    [&](const Profiles& profiles) { return score_with(profiles, metric, best); });
}

}  // namespace coincide
