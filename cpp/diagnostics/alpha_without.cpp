#include "diagnostics/alpha_without.hpp"

#include "data/buckets.hpp"
#include "distances/label_pool.hpp"

namespace coincide {
namespace {

struct AlphaSums {
  double observed = 0, expected = 0;
};

// Of a group's items with two or more labels, or what one label takes from those.
struct ItemSums {
  double squared_sizes = 0, own_pairs = 0, disagreement = 0;

  void add(const ItemSums& other, double sign) {
    squared_sizes += sign * other.squared_sizes;
    own_pairs += sign * other.own_pairs;
    disagreement += sign * other.disagreement;
  }

  // For n labels whose distances over all ordered pairs sum to `all_pairs`.
  AlphaSums totals(double n, double all_pairs) const {
    const double n_pairs = n * n - squared_sizes;
    if (!(n_pairs > 0)) return {};
    return {disagreement, n * (all_pairs - own_pairs) / n_pairs};
  }
};

struct Removal {
  RaterId rater;
  Code code, partner;  // an item's other label goes too if it has only two; else kMissing
  ItemSums taken;
};

struct Change {
  RaterId rater;  // kMissing for a group's own totals
  AlphaSums by;
};

class GroupWorker {
 public:
  explicit GroupWorker(const Comparisons& compared)
      : compared_(compared),
        items_(*compared.data->items()),
        all_(*compared.distance, compared.mirror),
        some_(all_) {}

  void run(std::span<const ItemId> members, Buffer<Change>& changes) {
    ItemSums sums;
    all_.clear();
    removals_.clear();
    for (const ItemId item : members) sums.add(add_item(item), 1);
    all_.finish();
    double all_pairs = 0;
    for (const Removal& label : removals_) all_pairs += all_.distance_from(label.code);
    const AlphaSums whole = sums.totals(all_.mass(), all_pairs);
    changes.push_back({kMissing, whole});

    sort_into_buckets(removals_, compared_.data->design().n_raters,
                      [](const Removal& r) { return r.rater; });
    for_each_run(std::span<const Removal>(removals_), &Removal::rater, [&](auto own) {
      const auto for_each_code = [&](auto body) {
        for (const Removal& label : own) {
          body(label.code);
          if (label.partner != kMissing) body(label.partner);
        }
      };
      ItemSums rest = sums;
      for (const Removal& label : own) rest.add(label.taken, -1);
      some_.clear();
      for_each_code([&](Code code) { some_.add(code, 1); });
      some_.finish();
      double pairs = all_pairs;
      for_each_code(
          [&](Code code) { pairs += some_.distance_from(code) - 2 * all_.distance_from(code); });
      const AlphaSums left = rest.totals(all_.mass() - some_.mass(), pairs);
      changes.push_back(
          {own[0].rater, {left.observed - whole.observed, left.expected - whole.expected}});
    });
  }

 private:
  ItemSums add_item(ItemId item) {
    const auto labels = items_[item];
    const auto m = static_cast<double>(labels.size());
    const auto mean_distance = [&](size_t i) {
      return compared_.cells[compared_.cell_of_label[items_.offsets[item] + i]].distance;
    };
    some_.clear();
    for (const Label& label : labels) all_.add(label.code, 1), some_.add(label.code, 1);
    some_.finish();
    ItemSums sums{m * m};
    for (size_t i = 0; i < labels.size(); ++i) {
      sums.own_pairs += some_.distance_from(labels[i].code);
      sums.disagreement += mean_distance(i);
    }
    for (size_t i = 0; i < labels.size(); ++i) {
      const auto [rater, code] = labels[i];
      if (labels.size() == 2) {
        removals_.push_back({rater, code, labels[1 - i].code, sums});
        continue;
      }
      const double left = (sums.disagreement - 2 * mean_distance(i)) * (m - 1) / (m - 2);
      const double own_pairs = 2 * some_.distance_from(code) - some_.between(code, code);
      removals_.push_back(
          {rater, code, kMissing, {2 * m - 1, own_pairs, sums.disagreement - left}});
    }
    return sums;
  }

  const Comparisons& compared_;
  const Items& items_;
  LabelPool all_, some_;
  Buffer<Removal> removals_;
};

}  // namespace

Buffer<double> alpha_without_raters(const Comparisons& comparisons) {
  const Design& design = comparisons.data->design();
  const Items& items = *comparisons.data->items();
  const auto members =
      into_buckets<ItemId>(items.size(), design.n_groups, [&](size_t item, auto emit) {
        if (items[item].size() > 1) emit(design.group_of_item[item], static_cast<ItemId>(item));
      });
  const Split split = split_buckets(members.size(), items.entries.size());
  std::vector<Buffer<Change>> parts(split.n_parts);
  split.run([&](size_t part, size_t group, size_t end) {
    GroupWorker worker(comparisons);
    for (; group < end; ++group) {
      checkpoint();
      worker.run(members[group], parts[part]);
    }
  });
  AlphaSums whole;
  std::vector<AlphaSums> by_rater(design.n_raters);
  for (const auto& [rater, by] : joined(std::move(parts))) {
    AlphaSums& total = rater == kMissing ? whole : by_rater[rater];
    total = {total.observed + by.observed, total.expected + by.expected};
  }
  Buffer<double> values;
  for (const AlphaSums& change : by_rater) {
    const double expected = whole.expected + change.expected;
    values.push_back(expected > 1e-12 * whole.expected
                         ? 1 - (whole.observed + change.observed) / expected
                         : kUndefined);
  }
  return values;
}

}  // namespace coincide
