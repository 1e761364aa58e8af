#include "diagnostics/groups.hpp"

#include <cmath>

#include "data/buckets.hpp"
#include "diagnostics/crosstab.hpp"

namespace coincide {
namespace {

// One row a group, of its item ids that have labels.
Rows<ItemId> members_of(const Dataset& data, std::span<const Code> group_of_item, size_t n_groups) {
  const Items& items = *data.items();
  if (group_of_item.size() != items.size()) throw std::logic_error("groups do not match items");
  return into_buckets<ItemId>(items.size(), n_groups, [&](size_t item, auto emit) {
    if (group_of_item[item] < n_groups && !items[item].empty()) {
      emit(group_of_item[item], static_cast<ItemId>(item));
    }
  });
}

// Numbers the ids that a group uses from 0, in ascending order, in time that is the group's own.
class Renumbering {
 public:
  explicit Renumbering(size_t n_ids) : counts_(n_ids, 0) {}

  void clear() {
    for (const Code id : ids_) counts_[id] = 0;
    ids_.clear();
  }
  void add(Code id) {
    if (counts_[id]++ == 0) ids_.push_back(id);
  }
  std::span<const Code> sorted_ids() {
    std::sort(ids_.begin(), ids_.end());
    return ids_;
  }
  Offset count(Code id) const { return counts_[id]; }
  // After sorted_ids().
  Code number(Code id) const {
    return static_cast<Code>(std::lower_bound(ids_.begin(), ids_.end(), id) - ids_.begin());
  }

 private:
  Buffer<Offset> counts_;
  std::vector<Code> ids_;
};

// Makes the data set of one group after another.
class GroupData {
 public:
  explicit GroupData(const Fit& whole)
      : data_(*whole.data),
        merges_(std::holds_alternative<Binder<LabelCount>>(whole.definition.bind) &&
                !data_.has_clusters()),
        ids_(merges_ ? data_.indexed<LabelCount>().rows->size() : data_.design().n_clusters) {}

  std::shared_ptr<const Dataset> of(std::span<const ItemId> members) {
    const Design& whole = data_.design();
    Design design{whole.n_categories, merges_ ? 0 : whole.n_raters};
    design.mirror = whole.mirror;
    ids_.clear();
    if (merges_) return std::make_shared<Dataset>(share(profiles_of(members)), std::move(design));

    Items items;
    for (const ItemId item : members) items.append((*data_.items())[item]);
    if (data_.has_clusters()) {
      for (const ItemId item : members) ids_.add(whole.cluster_of_item[item]);
      design.n_clusters = ids_.sorted_ids().size();
      for (const ItemId item : members) {
        design.cluster_of_item.push_back(ids_.number(whole.cluster_of_item[item]));
      }
    }
    return std::make_shared<Dataset>(share(std::move(items)), std::move(design));
  }

 private:
  // The whole data's tally already knows each item's profile.
  Profiles profiles_of(std::span<const ItemId> members) {
    const auto& [all, row_of] = data_.indexed<LabelCount>();
    for (const ItemId item : members) ids_.add(row_of[item]);
    Profiles profiles;
    const auto& rows = ids_.sorted_ids();
    for (const Code row : rows) {
      read_ahead(*all, profiles.size(), rows.size(), [&](size_t later) { return rows[later]; });
      profiles.append((*all)[row]);
      profiles.weights.push_back(ids_.count(row));
    }
    return profiles;
  }

  const Dataset& data_;
  bool merges_;
  Renumbering ids_;  // of profiles if merges_, else of clusters
};

}  // namespace

Buffer<GroupEstimate> estimate_groups(const Fit& whole, const Traits& traits,
                                      std::span<const Code> group_of_item, size_t n_groups,
                                      double confidence_level) {
  Buffer<GroupEstimate> results(n_groups, {0, 0, kUndefined, kUndefined, kUndefined, false});
  const Rows<ItemId> members = members_of(*whole.data, group_of_item, n_groups);
  // An interval on even a few small groups is worth a thread.
  const Split split = split_buckets(n_groups, members.entries.size() + kHeavyGrain * n_groups / 4);
  split.run([&](size_t, size_t begin, size_t end) {
    GroupData data(whole);
    for (size_t group = begin; group < end; ++group) {
      checkpoint();
      if (members[group].empty()) continue;
      const Intervals own(fit(whole.definition, data.of(members[group])), traits);
      const auto [low, high] = own.over_items(confidence_level);
      results[group] = {static_cast<std::int64_t>(own.fit().totals.n_rows),
                        static_cast<std::int64_t>(own.fit().totals.n_labels),
                        own.fit().agreement.value,
                        low,
                        high,
                        true};
    }
  });
  return results;
}

Profiles codes_by_group(const Dataset& data, std::span<const Code> group_of_item, size_t n_groups) {
  const Rows<ItemId> members = members_of(data, group_of_item, n_groups);
  const auto& [profiles, row_of] = data.indexed<LabelCount>();
  Renumbering codes(data.design().n_categories);
  Profiles used;
  for (size_t group = 0; group < n_groups; ++group) {
    checkpoint();
    codes.clear();
    for (const ItemId item : members[group]) {
      for (const LabelCount& entry : (*profiles)[row_of[item]]) codes.add(entry.code);
    }
    for (const Code code : codes.sorted_ids()) used.entries.push_back({code, codes.count(code)});
    used.end_row();
  }
  return used;
}

Buffer<double> chance_within_groups(const Comparisons& comparisons,
                                    std::span<const Code> group_of_item, size_t n_groups) {
  struct Grouped {
    Code cell, group;
  };
  const Dataset& data = *comparisons.data;
  const Items& items = *data.items();
  const Buffer<ItemId> in_order = members_of(data, group_of_item, n_groups).entries;
  const auto by_rater =
      into_buckets<Grouped>(in_order.size(), data.design().n_raters, [&](size_t i, auto emit) {
        const ItemId item = in_order[i];
        for (Offset place = items.offsets[item]; place < items.offsets[item + 1]; ++place) {
          const Code cell = comparisons.cell_of_label[place];
          if (cell != kMissing)
            emit(items.entries[place].rater, Grouped{cell, group_of_item[item]});
        }
      });
  Buffer<double> chance(by_rater.size());
  split_buckets(by_rater.size(), by_rater.entries.size())
      .run([&](size_t, size_t begin, size_t end) {
        Crosstab crosstab(*comparisons.distance, comparisons.mirror);
        for (size_t rater = begin; rater < end; ++rater) {
          checkpoint();
          double total = 0, n_labels = 0;
          for_each_run(by_rater[rater], &Grouped::group, [&](std::span<const Grouped> labels) {
            if (labels.size() < 2) return;
            crosstab.clear();
            for (const Grouped& label : labels) crosstab.add(comparisons, label.cell, 1);
            const auto [n, observed, expected] = crosstab.finish();
            total += n * (n * expected - observed) / (n - 1);
            n_labels += n;
          });
          chance[rater] = total / n_labels;
        }
      });
  return chance;
}

std::shared_ptr<Dataset> with_raters_by_group(const Dataset& data,
                                              std::span<const Code> group_of_item,
                                              size_t n_groups) {
  const Rows<ItemId> members = members_of(data, group_of_item, n_groups);
  Items items = *data.items();
  const Split split = split_buckets(n_groups, items.entries.size());
  std::vector<size_t> most(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    Renumbering raters(data.design().n_raters);
    for (size_t group = begin; group < end; ++group) {
      checkpoint();
      const auto for_each_label = [&](auto body) {
        for (const ItemId item : members[group]) {
          for (Offset place = items.offsets[item]; place < items.offsets[item + 1]; ++place) {
            body(items.entries[place]);
          }
        }
      };
      raters.clear();
      for_each_label([&](const Label& label) { raters.add(label.rater); });
      most[part] = std::max(most[part], raters.sorted_ids().size());
      for_each_label([&](Label& label) { label.rater = raters.number(label.rater); });
    }
  });
  Design design = data.design();
  design.n_raters = *std::max_element(most.begin(), most.end());
  return std::make_shared<Dataset>(share(std::move(items)), std::move(design));
}

}  // namespace coincide
