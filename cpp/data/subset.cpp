#include "data/subset.hpp"

namespace coincide {
namespace {

template <class Entry, class Keeps>  // keeps(item, entry)
Rows<Entry> filter(const Rows<Entry>& rows, Keeps keeps) {
  const auto n_kept = [&](size_t item) {
    size_t total = 0;
    for (const Entry& entry : rows[item]) total += keeps(item, entry);
    return total;
  };
  Rows<Entry> kept = build_rows<Entry>(rows.size(), n_kept, [&](size_t item, Entry* out) {
    for (const Entry& entry : rows[item]) {
      if (keeps(item, entry)) *out++ = entry;
    }
    return out;
  });
  kept.weights = rows.weights;
  return kept;
}

// A cell that is or-ed with kMissingByte is missing.
Grid masked(Grid grid, std::span<const bool> keep_items, std::span<const bool> keep_raters) {
  const auto outer = grid.item_major ? keep_items : keep_raters;
  const auto inner = grid.item_major ? keep_raters : keep_items;
  const size_t width = grid.item_major ? grid.n_raters : grid.n_items;
  Buffer<std::uint8_t> gaps(width), cells(grid.cells->size());
  for (size_t i = 0; i < width; ++i) gaps[i] = inner.empty() || inner[i] ? 0 : kMissingByte;
  parallel_for(cells.size() / width, kLightGrain / width + 1, [&](size_t line, size_t end) {
    const std::uint8_t *in = grid.cells->data(), *dropped = gaps.data();
    std::uint8_t* out = cells.data();
    for (const size_t n = width; line < end; ++line) {
      const std::uint8_t all = outer.empty() || outer[line] ? 0 : kMissingByte;
      for (size_t i = 0; i < n; ++i) out[line * n + i] = in[line * n + i] | dropped[i] | all;
    }
  });
  grid.cells = std::make_shared<Buffer<std::uint8_t>>(std::move(cells));
  return grid;
}

}  // namespace

Subset subset(const Dataset& data, std::span<const bool> keep_items,
              std::span<const bool> keep_raters, bool record_labels) {
  if ((!keep_items.empty() && keep_items.size() != data.n_item_ids()) ||
      (!keep_raters.empty() && keep_raters.size() != data.design().n_raters)) {
    throw std::logic_error("a mask does not match the data");
  }
  const auto keeps = [=]<class Entry>(size_t item, const Entry& entry) {
    if constexpr (std::is_same_v<Entry, Label>) {
      if (!keep_raters.empty() && !keep_raters[entry.rater]) return false;
    }
    return keep_items.empty() || keep_items[item];
  };
  if (const auto* counts = std::get_if<SharedRows<LabelCount>>(&data.source())) {
    return {std::make_shared<Dataset>(share(filter(**counts, keeps)), data.design()), {}};
  }
  if (const auto* grid = std::get_if<Grid>(&data.source()); grid && !record_labels) {
    return {std::make_shared<Dataset>(masked(*grid, keep_items, keep_raters), data.design()), {}};
  }
  const Items& items = *data.items();
  Subset result{std::make_shared<Dataset>(share(filter(items, keeps)), data.design()), {}};
  if (!record_labels) return result;
  result.kept_labels.reserve(result.data->items()->entries.size());
  for (size_t item = 0; item < items.size(); ++item) {
    for (Offset place = items.offsets[item]; place < items.offsets[item + 1]; ++place) {
      if (keeps(item, items.entries[place])) result.kept_labels.push_back(place);
    }
  }
  return result;
}

}  // namespace coincide
