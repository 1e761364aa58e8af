#include "diagnostics/comparisons.hpp"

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

Comparisons finish(Comparisons result) {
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
  const auto with_gold = [&](size_t item) { return gold_of_item[item] < q; };
  const Rows<Key> keys = build_rows<Key>(
      items.size(), [&](size_t item) { return with_gold(item) ? items[item].size() : 0; },
      [&](size_t item, Key* out) {
        if (!with_gold(item)) return out;
        for (const Label& label : items[item]) *out++ = gold_of_item[item] * q + label.code;
        return out;
      });
  Factors pairs;
  if (!keys.entries.empty()) {
    pairs = factorize(keys.entries.size(), [&](size_t begin, size_t n, Key* out) {
      std::copy_n(keys.entries.data() + begin, n, out);
    });
  }
  result.labels_per_cell = count_codes(pairs.codes, pairs.keys.size());

  Profiles answers;
  for (const Key key : pairs.keys) {
    const auto answer = static_cast<Code>(key / q), code = static_cast<Code>(key % q);
    if (answers.size() == 0 || answers.entries.back().code != answer) {
      answers.entries.push_back({answer, 1});
      answers.end_row();
    }
    result.cells.push_back(
        {code, static_cast<Offset>(answers.size() - 1), 1, result.distance->between(code, answer)});
  }
  result.references = share(std::move(answers));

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
