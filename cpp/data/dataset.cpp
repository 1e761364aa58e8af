#include "data/dataset.hpp"

#include <cmath>
#include <numeric>

#include "data/assemble.hpp"
#include "data/fold.hpp"
#include "data/recode.hpp"
#include "data/split_by_group.hpp"

namespace coincide {
namespace {

const Grid& unwrap(const Grid& grid) { return grid; }
template <class Entry>
const Rows<Entry>& unwrap(const SharedRows<Entry>& rows) {
  return *rows;
}

bool holds_labels(const Grid& grid) {
  return std::any_of(grid.cells->begin(), grid.cells->end(),
                     [&](std::uint8_t cell) { return grid.code_of[cell] != kMissing; });
}
template <class Entry>
bool holds_labels(const Rows<Entry>& rows) {
  return !rows.entries.empty();
}

template <class Entry>
Totals totals_of(const Rows<Entry>& rows) {
  Totals totals;
  for (size_t row = 0; row < rows.size(); ++row) {
    totals.n_items += rows[row].empty() ? 0 : rows.weight(row);
    totals.n_labels += rows.weight(row) * n_labels_in(rows[row]);
  }
  return totals;
}

}  // namespace

size_t Dataset::n_item_ids() const {
  return std::visit([](const auto& source) { return unwrap(source).size(); }, source_);
}

bool Dataset::has_labels() const {
  return std::visit([](const auto& source) { return holds_labels(unwrap(source)); }, source_);
}

bool Dataset::has_clusters() const {
  if (design_.moments) return design_.moments->clustered;
  return design_.clusters || !design_.cluster_of_item.empty();
}

void Dataset::require_items() const {
  if (!design_.moments) return;
  throw InputError(
      "this tally is condensed: of its continuous scores it keeps only what "
      "krippendorff_alpha(tally, 'interval'), icc(tally, '1,1'), icc(tally, '1,k') and their "
      "analytic intervals need. For anything else use Ratings, or round the scores before "
      "tallying");
}

const SharedRows<Label>& Dataset::items() const {
  if (const auto* items = std::get_if<SharedRows<Label>>(&source_)) return *items;
  const auto* grid = std::get_if<Grid>(&source_);
  if (!grid) {
    throw InputError(
        "this needs each rater's own labels, which counts and tallies do not hold; build the "
        "ratings with from_long or from_wide");
  }
  return items_.get([&] { return share(to_items(*grid)); });
}

const std::optional<Items>& Dataset::grid_patterns() const {
  return grid_patterns_.get([&] {
    const auto* grid = std::get_if<Grid>(&source_);
    return grid ? count_patterns(*grid) : std::nullopt;
  });
}

// Small data is always merged, so that its intervals do not depend on the order of its rows.
bool Dataset::merges_patterns() const {
  const auto n_items = static_cast<double>(n_item_ids());
  const auto n_raters = static_cast<double>(design_.n_raters);
  const double n_possible = std::pow(static_cast<double>(design_.n_categories + 1), n_raters);
  return n_items <= 5000 || n_possible <= n_items / 2;
}

template <class Entry>
Tallied<Entry> Dataset::grouped(Tallied<Entry> pooled) const {
  if (!design_.within_groups) return pooled;
  const auto* tally = std::get_if<SharedRows<LabelCount>>(&source_);
  return split_by_group(pooled, design_.group_of_item,
                        tally ? (*tally)->weights : std::span<const Count>());
}

template <>
const Tallied<LabelCount>& Dataset::indexed() const {
  return std::get<Forms<LabelCount>>(forms_).indexed.get([&] {
    return std::visit(
        [&](const auto& source) {
          return grouped(tally_profiles(unwrap(source), design_.n_categories));
        },
        source_);
  });
}

template <>
const Tallied<Label>& Dataset::indexed() const {
  return std::get<Forms<Label>>(forms_).indexed.get([&] {
    if (!merges_patterns()) {
      Tallied<Label> each{items(), Buffer<Code>(n_item_ids())};
      for (Code item = 0; item < each.row_of.size(); ++item) {
        each.row_of[item] = (*each.rows)[item].empty() ? kMissing : item;
      }
      return grouped(std::move(each));
    }
    const auto* grid = std::get_if<Grid>(&source_);
    return grouped(grid ? tally_patterns(*grid, design_.n_categories, design_.n_raters)
                        : tally_patterns(*items(), design_.n_categories, design_.n_raters));
  });
}

template <>
const SharedRows<LabelCount>& Dataset::rows() const {
  require_items();
  return std::get<Forms<LabelCount>>(forms_).rows.get([&] {
    if (design_.within_groups) return indexed<LabelCount>().rows;
    if (const auto& patterns = grid_patterns()) {
      return tally_profiles(*patterns, design_.n_categories).rows;
    }
    const auto* grid = std::get_if<Grid>(&source_);
    auto counted = grid ? count_profiles(*grid, design_.n_categories) : std::nullopt;
    return counted ? merge_rows(std::move(*counted)).rows : indexed<LabelCount>().rows;
  });
}

template <>
const SharedRows<Label>& Dataset::rows() const {
  return std::get<Forms<Label>>(forms_).rows.get([&] {
    if (design_.n_raters == 0) {
      throw InputError(
          "this needs to know which rater gave each label; build the ratings with from_wide, or "
          "with from_long and a rater column");
    }
    if (design_.within_groups) return indexed<Label>().rows;
    if (!merges_patterns()) return items();
    return grid_patterns() ? merge_rows(*grid_patterns()).rows : indexed<Label>().rows;
  });
}

template <class Entry>
const SharedRows<LabelCount>& Dataset::clusters() const {
  // Without groups, a tally's source is its rows.
  if (design_.cluster_of_item.empty() && !(design_.clusters && design_.n_groups))
    return design_.clusters;
  return std::get<Forms<Entry>>(forms_).clusters.get([&] {
    const auto& [rows, row_of] = indexed<Entry>();
    if (design_.clusters) return merge_rows(recode_rows(*design_.clusters, row_of)).rows;
    const Assembly members = assemble({design_.cluster_of_item, {}, row_of, design_.n_clusters, 0});
    return tally_profiles(members.items, rows->size()).rows;
  });
}
template const SharedRows<LabelCount>& Dataset::clusters<Label>() const;
template const SharedRows<LabelCount>& Dataset::clusters<LabelCount>() const;

std::shared_ptr<const Dataset> Dataset::folded() const {
  if (design_.mirror.empty() || std::holds_alternative<SharedRows<LabelCount>>(source_))
    return nullptr;
  return folded_.get([&] {
    return std::make_shared<const Dataset>(share(fold(*items(), design_.mirror)), design_);
  });
}

std::shared_ptr<const Dataset> Dataset::by_group() const {
  if (design_.group_of_item.empty()) return nullptr;
  return by_group_.get([&] {
    Design design = design_;
    design.within_groups = true;
    return std::make_shared<const Dataset>(source_, std::move(design));
  });
}

Totals Dataset::totals() const {
  if (design_.moments) {
    const Features f = design_.moments->totals();
    const auto with_singles = [&](size_t sum) {
      return static_cast<Count>(std::llround(f[sum] + f[Feature::single]));
    };
    return {with_singles(Feature::item), with_singles(Feature::size)};
  }
  const auto* items = std::get_if<SharedRows<Label>>(&source_);
  return items ? totals_of(**items) : totals_of(*rows<LabelCount>());
}

Buffer<Count> Dataset::labels_per_category() const {
  const Profiles& profiles = *rows<LabelCount>();
  Buffer<Count> counts(design_.n_categories, 0);
  for (size_t row = 0; row < profiles.size(); ++row) {
    for (const auto [code, count] : profiles[row]) counts[code] += count * profiles.weight(row);
  }
  return counts;
}

const Buffer<Count>& Dataset::labels_per_rater() const {
  return labels_per_rater_.get([&] {
    Buffer<Count> counts(design_.n_raters, 0);
    if (counts.empty()) return counts;
    const bool is_grid = std::holds_alternative<Grid>(source_);
    const Items& rated = is_grid ? *rows<Label>() : *items();
    for (size_t row = 0; !rated.weights.empty() && row < rated.size(); ++row) {
      for (const Label& label : rated[row]) counts[label.rater] += rated.weights[row];
    }
    if (rated.weights.empty()) {
      for (const Label& label : rated.entries) ++counts[label.rater];
    }
    return counts;
  });
}

}  // namespace coincide
