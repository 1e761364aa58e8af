#include "coefficients/light.hpp"

#include <cmath>
#include <string>

#include "coefficients/cohen.hpp"
#include "coefficients/within_groups.hpp"
#include "data/rater_planes.hpp"
#include "encode/key_table.hpp"
#include "encode/sort.hpp"

namespace coincide {
namespace {

constexpr double kMaxLabelPairs = 5e8;
constexpr size_t kMaxRaterPairs = 500'000;
constexpr size_t kMaxSums = 10'000'000;
constexpr size_t kMaxCost = 2'000'000'000;

[[noreturn]] void refuse(const std::string& limit) {
  throw InputError("Light's kappa compares every pair of raters and is limited to " + limit +
                   "; use conger_kappa or krippendorff_alpha, which have no such limit");
}

template <class Body>  // body(label of the earlier rater, label of the later one)
void for_each_pair(std::span<const Label> labels, Body body) {
  for (size_t i = 1; i < labels.size(); ++i) {
    for (const Label& other : labels.first(i)) {
      const bool in_order = other.rater < labels[i].rater;
      body(in_order ? other : labels[i], in_order ? labels[i] : other);
    }
  }
}

// For each rater, the later raters with whom they share an item, ascending.
Rows<RaterId> find_partners(const Items& items, size_t n_raters, size_t most_pairs) {
  if (count_label_pairs(items) > kMaxLabelPairs) refuse("500,000,000 pairs of labels");

  KeyTable seen(std::min(most_pairs, items.entries.size()) / 16);
  const size_t n_possible = n_raters * (n_raters - 1) / 2;
  for (size_t row = 0; row < items.size() && seen.size() < n_possible; ++row) {
    if (row % 64 == 0) checkpoint();
    for_each_pair(items[row], [&](const Label& a, const Label& b) {
      seen.code_of(Key{a.rater} << 32 | b.rater);
      if (seen.size() <= most_pairs) return;
      refuse(std::to_string(most_pairs) + " pairs that share items, with this many categories");
    });
  }
  Buffer<KeyedIndex> pairs;
  for (const Key key : seen.release()) pairs.push_back({key, 0});
  sort_by_key(pairs);
  Rows<RaterId> partners;
  auto pair = pairs.begin();
  for (size_t rater = 0; rater < n_raters; ++rater) {
    for (; pair != pairs.end() && pair->key >> 32 == rater; ++pair) {
      partners.entries.push_back(static_cast<RaterId>(pair->key));
    }
    partners.end_row();
  }
  return partners;
}

// The sums are those of Cohen's kappa, once for each pair.
class Light final : public StatisticOf<Label> {
 public:
  Light(SharedRows<Label> items, SharedDistance distance, size_t n_raters)
      : StatisticOf(items, 2),
        n_categories_(distance->n_categories()),
        cohen_(items, std::move(distance), 0),
        width_(cohen_.n_sums()),
        partners_(find_partners(
            rows(), n_raters,
            std::min({kMaxRaterPairs, kMaxSums / width_, kMaxCost / cohen_.cost()}))) {}

  size_t n_sums() const override { return partners_.entries.size() * width_; }
  size_t cost() const override { return 20 + partners_.entries.size() * (40 + cohen_.cost()); }

  void add_terms(size_t row, Terms& terms) const override {
    for_each_pair(rows()[row], [&](const Label& a, const Label& b) {
      cohen_.add_pair(a.code, b.code, width_ * pair_number(a.rater, b.rater), terms);
    });
  }

  bool add_all_rows(std::span<double> sums) const override {
    const auto planes = RaterPlanes::of(rows(), partners_.size(), n_categories_);
    if (!planes) return false;
    const Split split = split_buckets(partners_.size(), rows().entries.size());
    split.run([&](size_t, size_t rater, size_t end) {
      Terms terms;
      for (; rater < end; ++rater) {
        const auto earlier = static_cast<RaterId>(rater);
        for (const RaterId later : partners_[earlier]) {
          planes->for_each_cell(earlier, later, [&](Code a, Code b, double n_items) {
            terms.clear();
            cohen_.add_pair(a, b, width_ * pair_number(earlier, later), terms);
            for (const Term& term : terms) sums[term.sum] += n_items * term.amount;
          });
        }
      }
    });
    return true;
  }

  Agreement evaluate(Sums sums, Gradient gradient) const override {
    Agreement total{0, 0, 0};
    double n = 0;
    for (size_t start = 0; start < n_sums(); start += width_) {
      const Gradient own = gradient.empty() ? gradient : gradient.subspan(start, width_);
      const Agreement pair = cohen_.evaluate(sums.subspan(start, width_), own);
      if (std::isnan(pair.value)) {
        std::fill(own.begin(), own.end(), 0.0);
        continue;
      }
      ++n;
      total = {total.value + pair.value, total.observed + pair.observed,
               total.expected + pair.expected};
    }
    if (n == 0) return {kUndefined, kUndefined, kUndefined};
    for (double& by_sum : gradient) by_sum /= n;
    return {total.value / n, total.observed / n, total.expected / n};
  }

 private:
  size_t pair_number(RaterId earlier, RaterId later) const {
    const auto own = partners_[earlier];
    const size_t first = partners_.offsets[earlier];
    if (own.size() == partners_.size() - 1 - earlier) return first + (later - earlier - 1);
    return first +
           static_cast<size_t>(std::lower_bound(own.begin(), own.end(), later) - own.begin());
  }

  size_t n_categories_;
  Cohen cohen_;
  size_t width_;
  Rows<RaterId> partners_;
};

}  // namespace

Definition light_kappa(SharedDistance distance, size_t n_raters) {
  return light_within_groups(define<Light, Label>(distance, n_raters), distance);
}

PairCounts count_pairs(SharedDistance distance, Sums sums, double enough) {
  const Cohen cohen(share(Items{}), std::move(distance), 0);
  const size_t width = cohen.n_sums();
  PairCounts counts;
  for (size_t start = 0; start + width <= sums.size(); start += width) {
    const Sums own = sums.subspan(start, width);
    ++counts.n_overlapping;
    counts.n_defined += !std::isnan(cohen.evaluate(own, {}).value);
    counts.n_thin += Cohen::n_items(own) < enough;
  }
  return counts;
}

}  // namespace coincide
