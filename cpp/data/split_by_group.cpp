#include "data/split_by_group.hpp"

#include "encode/factorize.hpp"

namespace coincide {

template <class Entry>
Tallied<Entry> split_by_group(const Tallied<Entry>& tallied, std::span<const Code> groups,
                              std::span<const Count> weights) {
  if (groups.size() != tallied.row_of.size()) throw std::logic_error("groups do not match items");
  const Rows<Entry>& rows = *tallied.rows;
  const Key n_rows = rows.size();
  // An item without labels takes the key 0, and the others start at 1.
  Factors factors = factorize_integers(groups.size(), [&](size_t begin, size_t n, Key* out) {
    for (size_t i = begin; i < begin + n; ++i) {
      *out++ = tallied.row_of[i] == kMissing ? 0 : 1 + groups[i] * n_rows + tallied.row_of[i];
    }
  });
  const Code skipped = !factors.keys.empty() && factors.keys[0] == 0;
  const std::span<const Key> keys = std::span(factors.keys).subspan(skipped);
  const auto source = [&](size_t row) { return rows[(keys[row] - 1) % n_rows]; };
  Rows<Entry> split = build_rows<Entry>(
      keys.size(), [&](size_t row) { return source(row).size(); },
      [&](size_t row, Entry* out) {
        return std::copy_n(source(row).data(), source(row).size(), out);
      });
  split.grouping.of_row.reserve(keys.size());
  for (const Key key : keys) split.grouping.of_row.push_back(static_cast<Code>((key - 1) / n_rows));
  split.weights.assign(keys.size(), 0);
  for (size_t i = 0; i < factors.codes.size(); ++i) {
    Code& row = factors.codes[i] -= skipped;  // wraps round to kMissing
    if (row != kMissing) split.weights[row] += weights.empty() ? 1 : weights[i];
  }
  return {share(std::move(split)), std::move(factors.codes)};
}

template Tallied<Label> split_by_group(const Tallied<Label>&, std::span<const Code>,
                                       std::span<const Count>);
template Tallied<LabelCount> split_by_group(const Tallied<LabelCount>&, std::span<const Code>,
                                            std::span<const Count>);

}  // namespace coincide
