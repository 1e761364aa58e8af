#include "diagnostics/comparisons.hpp"

#include "data/buckets.hpp"
#include "data/split_by_group.hpp"
#include "distances/label_pool.hpp"
#include "encode/codes.hpp"
#include "encode/factorize.hpp"

namespace coincide {
namespace {

Comparisons start(std::shared_ptr<const Dataset> data, SharedDistance distance) {
  Comparisons result{};
  result.mirror = data->design().mirror;
  while (!result.mirror.empty() && result.mirror.size() < distance->n_categories()) {
    result.mirror.push_back(static_cast<Code>(result.mirror.size()));
  }
  result.cell_of_label = Buffer<Code>(data->items()->entries.size());
  result.data = std::move(data);
  result.distance = std::move(distance);
  return result;
}

// The cells are in the order of their references, and those in the order of their groups.
Buffer<double> chance_by_cell(const Comparisons& compared) {
  const Profiles& references = *compared.references;
  const Rows<Offset> groups = rows_by_group(references.grouping.of_row);
  Buffer<double> chance(compared.cells.size(), kUndefined);
  const auto first_cell = [&](size_t row) {
    const auto before = [&](const Comparisons::Cell& cell) { return cell.reference < row; };
    return static_cast<size_t>(
        std::partition_point(compared.cells.begin(), compared.cells.end(), before) -
        compared.cells.begin());
  };
  split_buckets(groups.size(), chance.size()).run([&](size_t, size_t group, size_t end) {
    LabelPool all(*compared.distance, compared.mirror), own = all;
    const auto add = [&](LabelPool& pool, size_t row, double copies) {
      if (compared.includes_own && n_labels_in(references[row]) < 2) return;
      for (const auto [code, count] : references[row])
        pool.add(code, copies * static_cast<double>(count));
    };
    for (; group < end; ++group) {
      if (groups[group].empty()) continue;
      checkpoint();
      const size_t first = first_cell(groups[group].front()),
                   last = first_cell(groups[group].back() + 1);
      all.clear();
      for (const Offset row : groups[group])
        add(all, row, static_cast<double>(references.weight(row)));
      for (size_t cell = first; cell < last; ++cell) all.add(compared.cells[cell].code, 0);
      all.finish();
      const auto cells = std::span(compared.cells).subspan(first, last - first);
      for_each_run(cells, &Comparisons::Cell::reference, [&](auto run) {
        own.clear();
        add(own, run[0].reference, 1);
        for (const auto& cell : run) own.add(cell.code, 0);
        own.finish();
        const double others = all.mass() - own.mass();
        for (const auto& cell : run) {
          const double total = all.distance_from(cell.code) - own.distance_from(cell.code);
          if (others > 0)
            chance[static_cast<size_t>(&cell - compared.cells.data())] = total / others;
        }
      });
    }
  });
  return chance;
}

Comparisons finish(Comparisons result) {
  if (result.has_groups()) result.chance_of_cell = chance_by_cell(result);
  if (has_many_scores(*result.distance, result.mirror)) {
    result.gaps = result.gaps_in(result.distance->squared_scores());
  } else if (result.distance->n_categories() <= Comparisons::Shares().size() &&
             result.cells.size() <= kFewCells) {
    for (const Comparisons::Cell& cell : result.cells) {
      Comparisons::Shares& shares = result.shares.emplace_back();
      result.for_each_share(cell, [&](Code code, double share) { shares[code] = share; });
    }
  }
  return result;
}

// One cell for each entry of each profile.
void describe_profiles(Comparisons& result) {
  const Profiles& profiles = *result.references;
  result.cells = Buffer<Comparisons::Cell>(profiles.entries.size());
  result.labels_per_cell = Buffer<Count>(profiles.entries.size());
  parallel_for(profiles.size(), kHeavyGrain, [&](size_t begin, size_t end) {
    std::vector<Code> codes;
    std::vector<double> masses, spreads;
    for (size_t row = begin; row < end; ++row) {
      const auto profile = profiles[row];
      codes.clear();
      masses.clear();
      for (const auto [code, count] : profile) {
        codes.push_back(code);
        masses.push_back(static_cast<double>(count));
      }
      spreads.resize(profile.size());
      result.distance->spread(codes, masses.data(), spreads.data());
      const auto n_others = static_cast<double>(n_labels_in(profile) - 1);
      for (size_t i = 0, cell = profiles.offsets[row]; i < profile.size(); ++i, ++cell) {
        result.cells[cell] = {codes[i], static_cast<Offset>(row), n_others ? 1 / n_others : 0,
                              profile.size() > 1 ? spreads[i] / n_others : 0};
        result.labels_per_cell[cell] = n_others ? profile[i].count * profiles.weight(row) : 0;
      }
    }
  });
}

// One row for each gold answer below `q`, or for each in each group.
Tallied<LabelCount> distinct_answers(const Dataset& data, std::span<const Code> gold_of_item,
                                     size_t q) {
  const Items& items = *data.items();
  const auto size = [&](size_t item) {
    return size_t{gold_of_item[item] < q && !items[item].empty()};
  };
  const Profiles answers =
      build_rows<LabelCount>(items.size(), size, [&](size_t item, LabelCount* out) {
        if (size(item)) *out++ = {gold_of_item[item], 1};
        return out;
      });
  Tallied<LabelCount> distinct = tally_profiles(answers, q);
  if (!data.design().within_groups) return distinct;
  return split_by_group(distinct, data.design().group_of_item, {});
}

}  // namespace

Buffer<double> Comparisons::gaps_in(std::span<const double> scores) const {
  Buffer<double> means(references->size()), result(cells.size());
  const auto origin = [&](size_t row) { return scores[(*references)[row][0].code]; };
  parallel_for(means.size(), kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      double total = 0;
      for (const auto [code, count] : (*references)[row]) {
        total += static_cast<double>(count) * (scores[code] - origin(row));
      }
      means[row] = total / static_cast<double>(n_labels_in((*references)[row]));
    }
  });
  parallel_for(cells.size(), kLightGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const Cell& cell = cells[i];
      // The gap to the mean of the m - 1 others is m / (m - 1) times that to the mean of all m.
      result[i] = (scores[cell.code] - origin(cell.reference) - means[cell.reference]) *
                  (includes_own ? 1 + cell.share : 1);
    }
  });
  return result;
}

Comparisons against_co_raters(std::shared_ptr<const Dataset> data, SharedDistance distance) {
  Comparisons result = start(data, std::move(distance));
  const Items& items = *data->items();
  const Tallied<LabelCount>& tallied = data->indexed<LabelCount>();
  const Profiles& profiles = *tallied.rows;
  result.references = tallied.rows;
  result.includes_own = true;
  describe_profiles(result);

  const size_t q = data->design().n_categories;
  Buffer<Code> cell_at(profiles.size() * q <= kLightGrain ? profiles.size() * q : 0);
  for (Code cell = 0; !cell_at.empty() && cell < result.cells.size(); ++cell) {
    cell_at[result.cells[cell].reference * q + result.cells[cell].code] = cell;
  }
  parallel_for(items.size(), 4 * kHeavyGrain, [&](size_t begin, size_t end) {
    Code* out = result.cell_of_label.data() + items.offsets[begin];
    for (size_t item = begin; item < end; ++item) {
      const auto labels = items[item];
      const size_t row = tallied.row_of[item];
      read_ahead(profiles, item, end, [&](size_t later) { return tallied.row_of[later]; });
      if (labels.size() < 2) {
        out = std::fill_n(out, labels.size(), kMissing);
      } else if (!cell_at.empty()) {
        for (const Label& label : labels) *out++ = cell_at[row * q + label.code];
      } else {
        for (const Label& label : labels) {
          *out++ = static_cast<Code>(profiles.offsets[row] + place_of(label.code, profiles[row]));
        }
      }
    }
  });
  return finish(std::move(result));
}

Comparisons against_gold(std::shared_ptr<const Dataset> data, SharedDistance distance,
                         std::span<const Code> gold_of_item) {
  Comparisons result = start(data, std::move(distance));
  const Items& items = *data->items();
  if (gold_of_item.size() != items.size()) throw std::logic_error("gold does not match the items");
  const Key q = result.distance->n_categories();
  const Tallied<LabelCount> answers = distinct_answers(*data, gold_of_item, q);
  const auto with_gold = [&](size_t item) { return answers.row_of[item] != kMissing; };
  const Rows<Key> keys = build_rows<Key>(
      items.size(), [&](size_t item) { return with_gold(item) ? items[item].size() : 0; },
      [&](size_t item, Key* out) {
        if (!with_gold(item)) return out;
        for (const Label& label : items[item]) *out++ = answers.row_of[item] * q + label.code;
        return out;
      });
  Factors pairs;
  if (!keys.entries.empty()) {
    pairs = factorize(keys.entries.size(), [&](size_t begin, size_t n, Key* out) {
      std::copy_n(keys.entries.data() + begin, n, out);
    });
  }
  result.labels_per_cell = count_codes(pairs.codes, pairs.keys.size());

  result.references = answers.rows;
  for (const Key key : pairs.keys) {
    const auto row = static_cast<Offset>(key / q), code = static_cast<Code>(key % q);
    result.cells.push_back(
        {code, row, 1, result.distance->between(code, (*answers.rows)[row][0].code)});
  }

  parallel_for(items.size(), 4 * kHeavyGrain, [&](size_t begin, size_t end) {
    Code* out = result.cell_of_label.data();
    std::fill(out + items.offsets[begin], out + items.offsets[end], kMissing);
    for (size_t item = begin; item < end; ++item) {
      if (!with_gold(item)) continue;
      std::copy_n(pairs.codes.data() + keys.offsets[item], keys[item].size(),
                  out + items.offsets[item]);
    }
  });
  return finish(std::move(result));
}

}  // namespace coincide
