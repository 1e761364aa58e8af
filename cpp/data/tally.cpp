#include "data/tally.hpp"

#include <atomic>

#include "data/label_counts.hpp"
#include "data/row_keys.hpp"
#include "encode/codes.hpp"
#include "encode/factorize.hpp"
#include "encode/key_table.hpp"
#include "platform/kernels.hpp"

namespace coincide {
namespace {

// A row of any source as a span, which holds until this thread's next call.
std::span<const Label> row_at(const Grid& grid, size_t item, Buffer<Label>& scratch) {
  scratch.resize(grid.n_raters);
  return {scratch.data(), grid.read(item, scratch.data())};
}
template <class Entry>
std::span<const Entry> row_at(const Rows<Entry>& rows, size_t item, Buffer<Label>&) {
  return rows[item];
}

template <class Keys, class Source>
void pack_rows(const Keys keys, const Source& source, size_t begin, size_t n, Key* out) {
  if constexpr (std::is_same_v<Source, Grid>) {
    if (keys.holds(source.n_raters)) {  // a key is then a sum over the item's cells
      Key unit[256];
      for (size_t byte = 0; byte < 256; ++byte) {
        unit[byte] = source.code_of[byte] == kMissing ? 0 : keys.unit(source.code_of[byte]);
      }
      const size_t step = source.item_stride(), across = source.rater_stride();
      const std::uint8_t* first = source.cells->data() + begin * step;
      const auto sum = [&]<size_t Items>(size_t item) {  // several at once, to share the loop
        Key totals[Items] = {};
        for (size_t rater = source.n_raters; rater--;) {
          const std::uint8_t* cell = first + item * step + rater * across;
          for (size_t k = 0; k < Items; ++k) {
            totals[k] = (totals[k] << keys.rater_shift()) + unit[cell[k * step]];
          }
        }
        std::copy_n(totals, Items, out + item);
      };
      for (size_t item = 0; item < n / 4 * 4; item += 4) sum.template operator()<4>(item);
      for (size_t item = n / 4 * 4; item < n; ++item) sum.template operator()<1>(item);
      return;
    }
  }
  Buffer<Label> scratch;
  for (size_t i = 0; i < n; ++i) out[i] = keys.pack(row_at(source, begin + i, scratch));
}

// Lays rows out as the kernel wants them, and returns the width; marks those that are too long.
template <class Source>
size_t fill_tile(const Source& source, size_t begin, size_t n, size_t slots, Code (*codes)[kTile],
                 Key* too_long) {
  if constexpr (std::is_same_v<Source, Grid>) {
    if (source.n_raters <= slots) {
      const size_t step = source.item_stride();
      for (size_t rater = 0; rater < source.n_raters; ++rater) {
        const auto* cells = source.cells->data() + begin * step + rater * source.rater_stride();
        for (size_t i = 0; i < n; ++i) codes[rater][i] = source.code_of[cells[i * step]];
      }
      return source.n_raters;
    }
  }
  Buffer<Label> scratch;
  size_t width = 0;
  for (size_t i = 0; i < n; ++i) {
    const auto row = row_at(source, begin + i, scratch);
    if (n_labels_in(row) > slots) {
      too_long[i] = kNoKey;
      continue;
    }
    size_t j = 0;
    for (const auto& entry : row) {
      for (Count left = count_of(entry); left; --left) codes[j++][i] = entry.code;
    }
    width = std::max(width, j);
  }
  return width;
}

template <class Source>
void pack_rows(const SortedKeys keys, const Source& source, size_t begin, size_t n, Key* out) {
  std::fill_n(out, n, 0);
  for (size_t done = 0; done < n; done += kTile) {
    const size_t m = std::min(kTile, n - done);
    alignas(64) Code codes[64][kTile];
    for (size_t j = 0; j < keys.slots; ++j) std::fill_n(codes[j], kTile, kMissing);
    Key packed[kTile];
    const size_t width = fill_tile(source, begin + done, m, keys.slots, codes, out + done);
    kernels().sorted_keys(codes, width, keys.bits, packed);
    for (size_t i = 0; i < m; ++i) out[done + i] |= packed[i];
  }
}

// A row in the form that merge_rows compares.
LabelCount* spell_out(std::span<const Label> row, LabelCount* out) {
  return count_labels(row, out);
}
LabelCount* spell_out(std::span<const LabelCount> row, LabelCount* out) {
  return std::copy(row.begin(), row.end(), out);
}
Label* spell_out(std::span<const Label> row, Label* out) {
  Label* end = std::copy(row.begin(), row.end(), out);
  if (!std::is_sorted(out, end)) std::sort(out, end);
  return end;
}

// Spells out whole rows of a source, none with more than `longest` entries.
template <class Entry, class Source>
class Speller {
 public:
  Speller(const Source& source, size_t longest) : source_(source), longest_(longest) {
    if constexpr (kCountsCells) {
      if (8 * source.n_raters > longest) counter_.emplace(source);
    }
  }

  size_t bound(size_t item) const {
    if constexpr (std::is_same_v<Source, Grid>) {
      return std::min(source_.n_raters, longest_);
    } else {
      return std::min(source_[item].size(), longest_);
    }
  }

  Entry* write(size_t item, Entry* out) const {
    if constexpr (kCountsCells) {
      if (counter_) return (*counter_)(item, out);
    }
    thread_local Buffer<Label> scratch;
    return spell_out(row_at(source_, item, scratch), out);
  }

 private:
  static constexpr bool kCountsCells =
      std::is_same_v<Source, Grid> && std::is_same_v<Entry, LabelCount>;
  const Source& source_;
  size_t longest_;
  std::optional<CellCounter> counter_;
};

// Whether nearly all of a sample of the rows are too long for a key.
template <class Keys, class Source>
bool rarely_fit(const Keys keys, const Source& source) {
  constexpr size_t kRuns = 4, kRun = 8;
  if (source.size() < 4 * kRuns * kRun) return false;
  Key sample[kRuns * kRun];
  for (size_t run = 0; run < kRuns; ++run) {
    pack_rows(keys, source, source.size() / kRuns * run, kRun, sample + run * kRun);
  }
  return std::count(std::begin(sample), std::end(sample), kNoKey) > 3 * std::ssize(sample) / 4;
}

template <class Source>
Buffer<Count> weigh(const Source& source, std::span<const Code> row_of, size_t n_rows) {
  if constexpr (!std::is_same_v<Source, Grid>) {
    if (!source.weights.empty()) {
      Buffer<Count> weights(n_rows, 0);
      for (size_t i = 0; i < row_of.size(); ++i) {
        if (row_of[i] != kMissing) weights[row_of[i]] += source.weights[i];
      }
      return weights;
    }
  }
  return count_codes(row_of, n_rows);
}

template <class Keys, class Source>
Factors factorize_rows(const Keys keys, const Source& source) {
  const KeyLoader pack = [&](size_t begin, size_t n, Key* out) {
    pack_rows(keys, source, begin, n, out);
  };
  return std::is_same_v<Keys, SortedKeys> ? factorize_scores(source.size(), pack)
                                          : factorize(source.size(), pack);
}

// Rows that fit a key are counted as keys; the rest, such as one item with thousands of raters,
// are spelt out and join them in the merge. No row has more than `longest` entries.
template <class Keys, class Source>
Tallied<typename Keys::Entry> tally(const Keys keys, const Source& source, size_t longest) {
  using Entry = typename Keys::Entry;
  if (source.size() == 0) return merge_rows(Rows<Entry>());
  if (rarely_fit(keys, source)) {
    const Speller<Entry, Source> speller(source, longest);
    Rows<Entry> rows = build_rows<Entry>(
        source.size(), [&](size_t item) { return speller.bound(item); },
        [&](size_t item, Entry* out) { return speller.write(item, out); });
    if constexpr (!std::is_same_v<Source, Grid>) rows.weights = source.weights;
    return merge_rows(std::move(rows));
  }
  Factors factors = factorize_rows(keys, source);
  Buffer<Code>& row_of = factors.codes;
  if (factors.keys[0] == 0) {  // the empty row, whose code wraps round to kMissing
    factors.keys.erase(factors.keys.begin());
    for (Code& row : row_of) --row;
  }
  Buffer<Offset> unkeyed;
  const size_t n_keys =
      factors.keys.size() - (!factors.keys.empty() && factors.keys.back() == kNoKey);
  for (size_t item = 0; n_keys < factors.keys.size() && item < row_of.size(); ++item) {
    if (row_of[item] != n_keys) continue;
    row_of[item] = static_cast<Code>(n_keys + unkeyed.size());
    unkeyed.push_back(static_cast<Offset>(item));
  }

  std::optional<Speller<Entry, Source>> speller;
  if (!unkeyed.empty()) speller.emplace(source, longest);
  Rows<Entry> rows = build_rows<Entry>(
      n_keys + unkeyed.size(),
      [&](size_t row) {
        return row < n_keys ? keys.bound(factors.keys[row]) : speller->bound(unkeyed[row - n_keys]);
      },
      [&](size_t row, Entry* out) {
        return row < n_keys ? keys.unpack(factors.keys[row], out)
                            : speller->write(unkeyed[row - n_keys], out);
      });
  rows.weights = weigh(source, row_of, rows.size());
  if (std::is_same_v<Keys, SortedKeys> && unkeyed.empty())
    return {share(std::move(rows)), std::move(row_of)};
  Tallied<Entry> merged = merge_rows(std::move(rows));
  remap(row_of, merged.row_of, row_of.data());
  return {std::move(merged.rows), std::move(row_of)};
}

}  // namespace

template <class Source>
Tallied<LabelCount> tally_profiles(const Source& source, size_t n_categories) {
  const CounterKeys counters(n_categories);
  const SortedKeys sorted(n_categories);
  return counters.capacity() >= sorted.capacity() ? tally(counters, source, n_categories)
                                                  : tally(sorted, source, n_categories);
}

std::optional<Profiles> count_profiles(const Grid& grid, size_t n_categories) {
  const CounterKeys keys(n_categories);
  if (grid.n_items < 16 * kBlock || !keys.holds(grid.n_raters)) return std::nullopt;
  const Split split = Split::per_thread(grid.n_items, kLightGrain / 2);
  std::vector<Profiles> parts(split.n_parts);
  std::atomic<bool> too_many{false};
  split.run([&](size_t part, size_t begin, size_t end) {
    KeyTable table(8 * kBlock);
    Buffer<Count> weights;
    Key packed[kBlock];
    for_blocks(begin, end, [&](size_t first, size_t n) {
      if (table.size() > 16 * kBlock) too_many = true;
      if (too_many.load(std::memory_order_relaxed)) return;
      pack_rows(keys, grid, first, n, packed);
      weights.resize(table.size() + n, 0);
      for (size_t i = 0; i < n; ++i) ++weights[table.code_of(packed[i])];
    });
    const Buffer<Key> found = table.release();
    weights.resize(found.size());
    parts[part] = build_rows<LabelCount>(
        found.size(), [&](size_t row) { return keys.bound(found[row]); },
        [&](size_t row, LabelCount* out) { return keys.unpack(found[row], out); });
    parts[part].weights = std::move(weights);
  });
  if (too_many) return std::nullopt;
  return join_rows<LabelCount>(parts);
}

template <class Source>
Tallied<Label> tally_patterns(const Source& source, size_t n_categories, size_t n_raters) {
  return tally(RaterKeys(n_categories, n_raters), source, n_raters);
}

template Tallied<LabelCount> tally_profiles(const Grid&, size_t);
template Tallied<LabelCount> tally_profiles(const Items&, size_t);
template Tallied<LabelCount> tally_profiles(const Profiles&, size_t);
template Tallied<Label> tally_patterns(const Grid&, size_t, size_t);
template Tallied<Label> tally_patterns(const Items&, size_t, size_t);

}  // namespace coincide
