#include "diagnostics/pairs.hpp"

#include <atomic>
#include <utility>

#include "data/buckets.hpp"
#include "data/rater_planes.hpp"
#include "diagnostics/group_crosstab.hpp"
#include "platform/compiler.hpp"

namespace coincide {
namespace {

// One of a rater's labels, with the item's labels as a range of Items::entries.
struct OwnLabel {
  Offset begin, end;
  Code code, group;
  size_t size() const { return end - begin; }
};

// Finds the raters after one rater who share items with them, and the labels on those items.
class Overlaps {
 public:
  Overlaps(const Items& items, const Rows<OwnLabel>& by_rater, size_t min_overlap, size_t n_groups)
      : labels_(items.entries.data()),
        by_rater_(by_rater),
        min_overlap_(min_overlap),
        n_groups_(n_groups),
        counts_(by_rater.size(), 0) {}

  // Calls done(partner, raw agreement, agreement for kappa) for each partner in turn. Within
  // groups, kappa is taken on the groups in which the two share at least two items.
  template <class Done>
  void compare(RaterId rater, Crosstab& crosstab, Done done) {
    const auto tabulate = [&](std::span<const SharedItem> items) {
      crosstab.clear();
      for (const SharedItem& item : items) crosstab.add(item.own, item.other, 1);
      return crosstab.finish();
    };
    for_each_run(of(rater), &SharedItem::rater, [&](std::span<const SharedItem> items) {
      const Disagreement pooled = tabulate(items);
      if (n_groups_ == 0) return done(items[0].rater, pooled, pooled);
      by_group_.assign(items.begin(), items.end());
      sort_into_buckets(by_group_, n_groups_, [](const SharedItem& item) { return item.group; });
      double n = 0, observed = 0, chance = 0;
      for_each_run(std::span<const SharedItem>(by_group_), &SharedItem::group, [&](auto run) {
        if (run.size() < 2) return;
        const Disagreement part = tabulate(run);
        n += part.n;
        observed += part.n * part.observed;
        chance += part.n * between_items(part);
      });
      done(items[0].rater, pooled,
           Disagreement{n, observed / n, with_own_pairs(chance / n, observed / n, n)});
    });
  }

 private:
  struct SharedItem {
    RaterId rater;
    Code own, other, group;
  };

  // Ordered by the other rater, and only with those who reach the minimum.
  std::span<const SharedItem> of(RaterId rater) {
    const auto own = by_rater_[rater];
    if (own.size() < min_overlap_) return {};
    size_t n_labels = 0;
    for (const OwnLabel& label : own) n_labels += label.size();
    // An overlap of two or more shows on some item besides the largest, so a huge item that
    // everyone labelled need not be read: it is looked up for the raters found elsewhere.
    const OwnLabel* huge = &*std::max_element(
        own.begin(), own.end(), [](OwnLabel a, OwnLabel b) { return a.size() < b.size(); });
    if (min_overlap_ < 2 || huge->size() < 8 * (n_labels - huge->size())) huge = nullptr;

    shared_.resize(std::max(shared_.size(), (huge ? 2 * (n_labels - huge->size()) : n_labels) + 1));
    SharedItem* end = shared_.data();
    for (size_t i = 0; i < own.size(); ++i) {
      if (i + 12 < own.size()) {
        prefetch(labels_ + own[i + 12].begin);
        prefetch(labels_ + own[i + 12].end - 1);
      }
      if (&own[i] == huge) continue;
      for (Offset place = own[i].begin; place < own[i].end; ++place) {
        *end = {labels_[place].rater, own[i].code, labels_[place].code, own[i].group};
        end += labels_[place].rater > rater;
      }
    }
    if (huge) end = look_up(*huge, end);
    return sort_by_rater({shared_.data(), end});
  }

  SharedItem* look_up(const OwnLabel& huge, SharedItem* end) {
    const std::span<const SharedItem> found(shared_.data(), end);
    for (const SharedItem& item : found) {
      if (counts_[item.rater]++) continue;
      const auto theirs = by_rater_[item.rater];
      const auto label = std::partition_point(
          theirs.begin(), theirs.end(), [&](OwnLabel other) { return other.begin < huge.begin; });
      if (label != theirs.end() && label->begin == huge.begin) {
        *end++ = {item.rater, huge.code, label->code, huge.group};
      }
    }
    for (const SharedItem& item : found) counts_[item.rater] = 0;
    return end;
  }

  std::span<const SharedItem> sort_by_rater(std::span<const SharedItem> shared) {
    partners_.clear();
    for (const SharedItem& item : shared) {
      if (++counts_[item.rater] == min_overlap_) partners_.push_back(item.rater);
    }
    std::sort(partners_.begin(), partners_.end());
    size_t size = 0;  // a partner's count becomes min_overlap_ + their next place
    for (const RaterId partner : partners_) {
      size += std::exchange(counts_[partner], size + min_overlap_);
    }
    sorted_.resize(size);
    for (const SharedItem& item : shared) {
      size_t& count = counts_[item.rater];
      if (count >= min_overlap_) sorted_[count++ - min_overlap_] = item;
    }
    for (const SharedItem& item : shared) counts_[item.rater] = 0;
    return sorted_;
  }

  const Label* labels_;
  const Rows<OwnLabel>& by_rater_;
  size_t min_overlap_, n_groups_;
  Buffer<size_t> counts_;  // by rater; 0 between uses
  Buffer<RaterId> partners_;
  Buffer<SharedItem> shared_, sorted_, by_group_;
};

// The same where most raters overlap.
struct AllPairs {
  const RaterPlanes& planes;

  template <class Done>
  void compare(RaterId rater, Crosstab& crosstab, Done done) const {
    for (RaterId partner = rater + 1; partner < planes.n_raters(); ++partner) {
      crosstab.clear();
      planes.for_each_cell(rater, partner,
                           [&](Code own, Code other, double n) { crosstab.add(own, other, n); });
      const Disagreement all = crosstab.finish();
      done(partner, all, all);
    }
  }
};

// make_finder() gives each part its own Overlaps or AllPairs.
template <class MakeFinder>
Buffer<PairAgreement> compare_raters(const Dataset& data, const Distance& distance,
                                     size_t min_overlap, MakeFinder make_finder) {
  const Split split = split_buckets(data.design().n_raters, data.items()->entries.size());
  std::vector<Buffer<PairAgreement>> parts(split.n_parts);
  std::atomic<size_t> n_pairs = 0;
  split.run([&](size_t part, size_t begin, size_t end) {
    auto finder = make_finder();
    Crosstab crosstab(distance, data.design().mirror);
    Buffer<PairAgreement> pairs;
    for (auto rater = static_cast<RaterId>(begin); rater < end; ++rater) {
      checkpoint();
      const size_t before = pairs.size();
      finder.compare(rater, crosstab, [&](RaterId partner, Disagreement raw, Disagreement beside) {
        if (raw.n < static_cast<double>(min_overlap)) return;
        pairs.push_back({rater, partner, static_cast<std::int64_t>(raw.n), 1 - raw.observed,
                         beside.expected > 0 ? 1 - beside.observed / beside.expected : kUndefined});
      });
      if ((n_pairs += pairs.size() - before) > kMaxRaterPairs) {
        throw InputError(
            "more than 50,000,000 pairs of raters overlap; raise min_overlap, or select raters");
      }
    }
    parts[part] = std::move(pairs);
  });
  return joined(std::move(parts));
}

}  // namespace

Buffer<PairAgreement> pair_agreement(const Dataset& data, const Distance& distance,
                                     size_t min_overlap) {
  const Items& items = *data.items();
  const size_t n_raters = data.design().n_raters;
  const size_t n_groups = data.design().within_groups ? data.design().n_groups : 0;
  if (const auto planes =
          n_groups ? std::nullopt : RaterPlanes::of(items, n_raters, distance.n_categories())) {
    return compare_raters(data, distance, min_overlap, [&] { return AllPairs{*planes}; });
  }
  const auto by_rater = into_buckets<OwnLabel>(items.size(), n_raters, [&](size_t item, auto emit) {
    for (const Label& label : items[item]) {
      emit(label.rater, OwnLabel{items.offsets[item], items.offsets[item + 1], label.code,
                                 n_groups ? data.design().group_of_item[item] : 0});
    }
  });
  return compare_raters(data, distance, min_overlap,
                        [&] { return Overlaps(items, by_rater, min_overlap, n_groups); });
}

}  // namespace coincide
