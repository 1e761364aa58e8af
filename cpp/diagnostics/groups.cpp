#include "diagnostics/groups.hpp"

#include <cmath>

#include "data/buckets.hpp"

namespace coincide {
namespace {

// One row a group, of its item ids that have labels.
Rows<ItemId> members_of(const Dataset& data) {
  const Items& items = *data.items();
  const Buffer<Code>& group_of_item = data.design().group_of_item;
  const size_t n_groups = data.design().n_groups;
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
  void add(Code id, Count n = 1) {
    if (counts_[id] == 0) ids_.push_back(id);
    counts_[id] += n;
  }
  std::span<const Code> sorted_ids() {
    std::sort(ids_.begin(), ids_.end());
    return ids_;
  }
  Count count(Code id) const { return counts_[id]; }
  // After sorted_ids().
  Code number(Code id) const {
    return static_cast<Code>(std::lower_bound(ids_.begin(), ids_.end(), id) - ids_.begin());
  }

 private:
  Buffer<Count> counts_;
  std::vector<Code> ids_;
};

// Makes the data set of one group after another.
class GroupData {
 public:
  GroupData(const Dataset& data, bool needs_only_profiles)
      : data_(data),
        merges_(needs_only_profiles && !data_.has_clusters()),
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
                                      double confidence_level) {
  const size_t n_groups = whole.data->design().n_groups;
  Buffer<GroupEstimate> results(n_groups, {0, 0, kUndefined, kUndefined, kUndefined, false});
  const Rows<ItemId> members = members_of(*whole.data);
  // An interval on even a few small groups is worth a thread.
  const Split split = split_buckets(n_groups, members.entries.size() + kHeavyGrain * n_groups / 4);
  split.run([&](size_t, size_t begin, size_t end) {
    GroupData data(*whole.data, std::holds_alternative<Binder<LabelCount>>(whole.definition.bind));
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

std::vector<OwnScale> on_own_scales(const Dataset& data) {
  const Rows<ItemId> members = members_of(data);
  std::vector<OwnScale> groups(members.size());
  GroupData maker(data, false);
  Renumbering codes(data.design().n_categories);
  for (size_t group = 0; group < groups.size(); ++group) {
    checkpoint();
    if (members[group].empty()) continue;
    const auto own = maker.of(members[group]);
    Items items = *own->items();
    codes.clear();
    for (const Label& label : items.entries) codes.add(label.code);
    const auto used = codes.sorted_ids();
    for (Label& label : items.entries) label.code = codes.number(label.code);
    Design design = own->design();
    design.n_categories = used.size();
    groups[group] = {std::make_shared<Dataset>(share(std::move(items)), std::move(design)),
                     {used.begin(), used.end()}};
  }
  return groups;
}

Profiles codes_by_group(const Dataset& data) {
  const Profiles& profiles = *data.by_group()->rows<LabelCount>();
  const Rows<Offset> groups = rows_by_group(profiles.grouping.of_row);
  Renumbering codes(data.design().n_categories);
  Profiles used;
  for (size_t group = 0; group < groups.size(); ++group) {
    checkpoint();
    codes.clear();
    Count n_items = 0;
    for (const Offset row : groups[group]) {
      n_items += profiles.weight(row);
      for (const LabelCount& entry : profiles[row]) codes.add(entry.code, profiles.weight(row));
    }
    for (const Code code : codes.sorted_ids()) used.entries.push_back({code, codes.count(code)});
    used.end_row();
    used.weights.push_back(n_items);
  }
  return used;
}

std::shared_ptr<Dataset> with_raters_by_group(const Dataset& data) {
  const Rows<ItemId> members = members_of(data);
  Items items = *data.items();
  const Split split = split_buckets(members.size(), items.entries.size());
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
