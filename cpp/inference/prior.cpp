#include "inference/prior.hpp"

#include <map>
#include <numeric>

#include "inference/random.hpp"

namespace coincide {
namespace {

constexpr Count kMostDraws = 32;  // a larger profile is made of this many equal parts

// Of the rows from `first` to `last`, ascending.
template <class Entry>
Buffer<Code> categories_in_use(const Rows<Entry>& rows, size_t first, size_t last,
                               size_t n_categories) {
  Buffer<std::uint8_t> used(n_categories, 0);
  for (size_t i = rows.offsets[first]; i < rows.offsets[last]; ++i) used[rows.entries[i].code] = 1;
  // The whole scale if only one category is in use, so that there is something to disagree with.
  const bool too_few = std::count(used.begin(), used.end(), 1) < 2;
  Buffer<Code> codes;
  for (Code code = 0; code < n_categories; ++code) {
    if (used[code] || too_few) codes.push_back(code);
  }
  return codes;
}

// Rows with two or more labels, at equal steps of weight.
template <class Entry>
std::vector<size_t> pick_models(const Rows<Entry>& rows) {
  const auto weight = [&](size_t row) {
    return rows[row].size() > 1 || n_labels_in(rows[row]) > 1 ? rows.weight(row) : 0;
  };
  Count total = 0, passed = 0;
  for (size_t row = 0; row < rows.size(); ++row) total += weight(row);
  std::vector<size_t> models;
  for (size_t row = 0; row < rows.size(); ++row) {
    passed += weight(row);
    while ((2 * models.size() + 1) * total < 2 * kPseudoItems * passed) models.push_back(row);
  }
  return models;
}

template <class Draw>
void append_like(std::span<const Label> model, Draw draw, Items& out) {
  for (const Label& label : model) out.entries.push_back({label.rater, draw()});
  out.end_row();
}

template <class Draw>
void append_like(std::span<const LabelCount> model, Draw draw, Profiles& out) {
  const Count n_labels = n_labels_in(model), n_draws = std::min(n_labels, kMostDraws);
  Code codes[kMostDraws];
  std::generate_n(codes, n_draws, draw);
  std::sort(codes, codes + n_draws);
  for (Count i = 0; i < n_draws; ++i) {
    if (i == 0 || codes[i] != codes[i - 1]) out.entries.push_back({codes[i], 0});
    out.entries.back().count += (n_labels + i) / n_draws;
  }
  out.end_row();
}

}  // namespace

template <class Entry>
Rows<Entry> with_pseudo_items(const Rows<Entry>& rows, size_t n_categories) {
  const std::vector<size_t> models = pick_models(rows);
  size_t room = rows.entries.size();
  for (const size_t row : models) room += std::max<size_t>(rows[row].size(), kMostDraws);
  Rows<Entry> all{rows.offsets, {}, rows.weights};
  all.entries.reserve(room);
  all.entries.assign(rows.entries.begin(), rows.entries.end());
  all.weights.resize(rows.size(), 1);
  all.weights.resize(rows.size() + models.size(), 0);

  const Buffer<Code>& groups = rows.grouping.of_row;  // ascending
  Buffer<Offset> model_of(groups.size());
  std::iota(model_of.begin(), model_of.end(), Offset{0});
  std::map<Code, Buffer<Code>> scales;  // by group
  Random random(0, 0);
  for (size_t i = 0; i < models.size(); ++i) {
    // An odd stride visits every model, and keeps a model's size apart from the true label.
    const size_t model = models[i * 27 % kPseudoItems];
    model_of.push_back(static_cast<Offset>(model));
    const Code group = groups.empty() ? 0 : groups[model];
    Buffer<Code>& codes = scales[group];
    if (codes.empty()) {
      const auto [first, last] = std::equal_range(groups.begin(), groups.end(), group);
      codes =
          categories_in_use(rows, static_cast<size_t>(first - groups.begin()),
                            rows.size() - static_cast<size_t>(groups.end() - last), n_categories);
    }
    const size_t family = i / kFamilySize, n_families = kPseudoItems / kFamilySize;
    const Code truth = codes[(2 * family + 1) * codes.size() / (2 * n_families)];
    const double noise = static_cast<double>(i % kFamilySize) / (kFamilySize - 1);
    const auto draw = [&] {
      return random.uniform() < noise ? codes[random.next() % codes.size()] : truth;
    };
    append_like(rows[model], draw, all);
  }
  all.grouping = rows.grouping.like(std::move(model_of));
  return all;
}

template Items with_pseudo_items(const Items&, size_t);
template Profiles with_pseudo_items(const Profiles&, size_t);

}  // namespace coincide
