#include "data/recode.hpp"

#include <algorithm>

namespace coincide {
namespace {

Label* settle(Label*, Label* end) { return end; }

// A profile's codes must ascend, each once.
LabelCount* settle(LabelCount* begin, LabelCount* end) {
  std::sort(begin, end, [](const LabelCount& a, const LabelCount& b) { return a.code < b.code; });
  LabelCount* out = begin;
  for (const LabelCount* entry = begin; entry != end; ++entry) {
    if (out != begin && out[-1].code == entry->code) {
      out[-1].count += entry->count;
    } else {
      *out++ = *entry;
    }
  }
  return out;
}

}  // namespace

template <class Entry>
Rows<Entry> recode_rows(const Rows<Entry>& rows, std::span<const Code> new_codes) {
  const auto length = [&](size_t row) { return rows[row].size(); };
  Rows<Entry> recoded = build_rows<Entry>(rows.size(), length, [&](size_t row, Entry* begin) {
    Entry* end = begin;
    for (Entry entry : rows[row]) {
      entry.code = new_codes[entry.code];
      if (entry.code != kMissing) *end++ = entry;
    }
    return settle(begin, end);
  });
  recoded.weights = rows.weights;
  return recoded;
}
template Items recode_rows(const Items&, std::span<const Code>);
template Profiles recode_rows(const Profiles&, std::span<const Code>);

std::shared_ptr<Dataset> recode(const Dataset& data, std::span<const Code> new_codes,
                                size_t n_categories) {
  const auto is_outside = [&](Code code) { return code >= n_categories && code != kMissing; };
  if (new_codes.size() != data.design().n_categories ||
      std::any_of(new_codes.begin(), new_codes.end(), is_outside)) {
    throw std::logic_error("the new codes do not match the scales");
  }
  Design design = data.design();
  design.n_categories = n_categories;
  design.mirror.clear();
  if (const auto* source = std::get_if<Grid>(&data.source())) {
    Grid grid = *source;  // shares the cells
    for (Code& code : grid.code_of) code = code == kMissing ? kMissing : new_codes[code];
    return std::make_shared<Dataset>(std::move(grid), std::move(design));
  }
  if (const auto* counts = std::get_if<SharedRows<LabelCount>>(&data.source())) {
    return std::make_shared<Dataset>(share(recode_rows(**counts, new_codes)), std::move(design));
  }
  return std::make_shared<Dataset>(share(recode_rows(*data.items(), new_codes)), std::move(design));
}

}  // namespace coincide
