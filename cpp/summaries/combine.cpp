#include "summaries/combine.hpp"

namespace coincide {
namespace {

void append_recoded(const Profiles& rows, std::span<const Code> new_codes, Profiles& out) {
  for_blocks(0, rows.size(), [&](size_t first, size_t n) {
    for (size_t row = first; row < first + n; ++row) {
      for (const auto [code, count] : rows[row]) out.entries.push_back({new_codes[code], count});
      std::sort(out.entries.begin() + out.offsets.back(), out.entries.end(),
                [](const LabelCount& a, const LabelCount& b) { return a.code < b.code; });
      out.end_row();
      out.weights.push_back(rows.weight(row));
    }
  });
}

// Rows of different groups must not merge, so the group becomes a last entry, past the categories.
void append_with_groups(const Shard& shard, size_t n_categories, Profiles& out) {
  Profiles own;
  append_recoded(*shard.profiles, shard.new_codes, own);
  for (size_t row = 0; row < own.size(); ++row) {
    out.entries.insert(out.entries.end(), own[row].begin(), own[row].end());
    out.entries.push_back(
        {static_cast<Code>(n_categories + shard.new_groups[shard.groups[row]]), 1});
    out.end_row();
    out.weights.push_back(own.weight(row));
  }
}

Profiles without_groups(const Profiles& rows, Design& design) {
  Profiles bare{.entries = {}, .weights = rows.weights};
  for (size_t row = 0; row < rows.size(); ++row) {
    bare.append(rows[row].first(rows[row].size() - 1));
    design.group_of_item.push_back(static_cast<Code>(rows[row].back().code - design.n_categories));
  }
  return bare;
}

void check_total(const Profiles& rows) {
  double total = 0;
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const LabelCount& entry : rows[row]) {
      total += static_cast<double>(rows.weight(row)) * static_cast<double>(entry.count);
    }
  }
  if (total > static_cast<double>(kMaxCount)) {
    throw InputError("a tally holds at most 2**53 labels, past which counts are not exact");
  }
}

}  // namespace

std::shared_ptr<Dataset> combine(std::span<const Shard> shards, size_t n_categories,
                                 size_t n_groups) {
  check_size(n_categories + n_groups);
  Profiles all;
  for (const Shard& shard : shards) {
    n_groups ? append_with_groups(shard, n_categories, all)
             : append_recoded(*shard.profiles, shard.new_codes, all);
  }
  check_total(all);
  const Tallied<LabelCount> merged = merge_rows(std::move(all));

  Profiles clusters;
  std::span<const Code> new_rows = merged.row_of;
  for (const Shard& shard : shards) {
    if (shard.clusters) append_recoded(*shard.clusters, new_rows, clusters);
    new_rows = new_rows.subspan(shard.profiles->size());
  }
  Design design{n_categories};
  if (clusters.size()) design.clusters = merge_rows(std::move(clusters)).rows;
  design.n_groups = n_groups;
  auto profiles = n_groups ? share(without_groups(*merged.rows, design)) : merged.rows;
  return std::make_shared<Dataset>(std::move(profiles), std::move(design));
}

}  // namespace coincide
