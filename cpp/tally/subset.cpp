#include "tally/subset.hpp"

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
