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

std::shared_ptr<Dataset> combine(std::span<const Shard> shards, size_t n_categories) {
  Profiles all;
  for (const Shard& shard : shards) append_recoded(*shard.profiles, shard.new_codes, all);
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
  return std::make_shared<Dataset>(merged.rows, std::move(design));
}

}  // namespace coincide
