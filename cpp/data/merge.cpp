#include "data/merge.hpp"

#include <atomic>
#include <bit>
#include <numeric>

#include "data/read_ahead.hpp"
#include "encode/sort.hpp"

namespace coincide {
namespace {

bool precedes(std::span<const Label> a, std::span<const Label> b) {
  return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
}

// Profiles compare as their labels would if written out in ascending order.
bool precedes(std::span<const LabelCount> a, std::span<const LabelCount> b) {
  const auto [x, y] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  if (x == a.end() || y == b.end()) return y != b.end();
  if (x->code != y->code) return x->code < y->code;
  return x->count < y->count ? x + 1 == a.end() : y + 1 != b.end();
}

// As much of a row as fits in a key, in the order of `precedes`. The lowest bit is set if that is
// not all of it. Only an empty row has the key 0.
class Prefix {
 public:
  template <class Entry>
  explicit Prefix(const Rows<Entry>& rows) {
    std::atomic<Key> all_codes = 0, all_others = 0;
    parallel_for(rows.entries.size(), kLightGrain, [&](size_t begin, size_t end) {
      Key codes = 0, others = 0;
      for (const Entry& entry : std::span(rows.entries).subspan(begin, end - begin)) {
        codes |= entry.code + 1;
        if constexpr (std::is_same_v<Entry, Label>) {
          others |= entry.rater;
        } else {
          others |= entry.count - 1;
        }
      }
      all_codes |= codes;
      all_others |= others;
    });
    code_bits_ = static_cast<int>(std::bit_width(all_codes.load()));
    other_bits_ = static_cast<int>(std::bit_width(all_others.load()));
  }

  Key operator()(std::span<const Label> row) const {
    Writer out;
    for (const auto [rater, code] : row) {
      if (!out.write(rater, other_bits_) || !out.write(code + 1, code_bits_)) break;
    }
    return out.key;
  }

  // Of rows with the same code, those that end with it come first, by rising count. The others
  // follow by falling count, since a higher code comes next.
  Key operator()(std::span<const LabelCount> row) const {
    Writer out;
    const Key flip = (Key{2} << other_bits_) - 1;
    for (const LabelCount& entry : row) {
      const Key count = (entry.count - 1) ^ (&entry == &row.back() ? 0 : flip);
      if (!out.write(entry.code + 1, code_bits_) || !out.write(count, other_bits_ + 1)) break;
    }
    return out.key;
  }

 private:
  struct Writer {
    Key key = 0;
    int room = 63;

    bool write(Key field, int bits) {
      room -= bits;
      key |= room >= 0 ? field << room << 1 : field >> -room << 1 | 1;
      return room >= 0;
    }
  };

  int code_bits_, other_bits_;  // the others are raters or counts
};

template <class Entry>
bool is_merged(const Rows<Entry>& rows) {
  for (size_t row = 1; row < rows.size(); ++row) {
    if (!precedes(rows[row - 1], rows[row])) return false;
  }
  return rows.size() == 0 || !rows[0].empty();
}

// Sorts the runs of equal prefixes, and sets each key to 1 if its row is a new one that has a
// label, else to 0. Returns the number of ones.
template <class Entry>
Code settle_ties(const Rows<Entry>& rows, std::span<KeyedIndex> order) {
  const auto less = [&](const KeyedIndex& a, const KeyedIndex& b) {
    return precedes(rows[a.index], rows[b.index]);
  };
  const auto if_tied = [&](size_t i) {
    const Key before = order[i - 1].key, key = order[i].key, after = order[i + 1].key;
    const bool tied = (key == before) | (key == after);
    return order[i].index * (key & tied);
  };
  Code n_new = 0;
  for (size_t run = 0, end = 0; run < order.size(); run = end) {
    for (; end < order.size() && order[end].key == order[run].key; ++end) {
      read_ahead(rows, end, order.size() - 1, if_tied);
    }
    const auto tied = order.subspan(run, end - run);
    const bool may_differ = tied[0].key & 1;
    if (may_differ && !std::is_sorted(tied.begin(), tied.end(), less)) {
      std::sort(tied.begin(), tied.end(), less);
    }
    n_new += static_cast<Code>(tied[0].key = tied[0].key != 0);
    for (size_t i = 1; i < tied.size(); ++i) {
      n_new += static_cast<Code>(tied[i].key = may_differ && less(tied[i - 1], tied[i]));
    }
  }
  return n_new;
}

struct Distinct {
  Buffer<Offset> rows;  // one of each kind, in order
  Buffer<Count> weights;
};

template <class Entry>
Distinct find_distinct(const Rows<Entry>& rows, Code* row_of) {
  const Prefix prefix(rows);
  Buffer<KeyedIndex> order(rows.size());
  parallel_for(order.size(), 2 * kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      order[row] = {prefix(rows[row]), static_cast<Offset>(row)};
    }
  });
  sort_by_key(order);

  const Split split = Split::fixed(order.size(), 2 * kHeavyGrain, 8 * num_threads());
  std::vector<size_t> starts(split.n_parts + 1, order.size());  // no run of one key is cut
  for (size_t part = 0; part < split.n_parts; ++part) {
    size_t& start = starts[part] = std::max(split.begin(part), part ? starts[part - 1] : 0);
    while (start && start < order.size() && order[start].key == order[start - 1].key) ++start;
  }
  const auto part_of = [&](size_t part) {
    return std::span(order).subspan(starts[part], starts[part + 1] - starts[part]);
  };
  std::vector<Code> before(split.n_parts + 1);
  run_parallel(split.n_parts,
               [&](size_t part) { before[part + 1] = settle_ties(rows, part_of(part)); });
  std::partial_sum(before.begin(), before.end(), before.begin());

  Distinct distinct{Buffer<Offset>(before.back()), Buffer<Count>(before.back())};
  run_parallel(split.n_parts, [&](size_t part) {
    Code code = before[part] - 1;  // empty rows come first, and get kMissing
    Count weight = 0;
    for (const auto [is_new, row] : part_of(part)) {
      row_of[row] = code += static_cast<Code>(is_new);
      if (code == kMissing) continue;
      distinct.rows[code] = row;
      distinct.weights[code] = weight = (weight & (is_new - 1)) + rows.weight(row);
    }
  });
  return distinct;
}

}  // namespace

template <class Entry>
Tallied<Entry> merge_rows(Rows<Entry> rows) {
  Buffer<Code> row_of(rows.size());
  if (is_merged(rows)) {
    std::iota(row_of.begin(), row_of.end(), Code{0});
    rows.weights.resize(rows.size(), 1);
    return {share(std::move(rows)), std::move(row_of)};
  }
  Distinct distinct = find_distinct(rows, row_of.data());
  const std::span<const Offset> kept = distinct.rows;
  Rows<Entry> merged = build_rows<Entry>(
      kept.size(), [&](size_t i) { return rows[kept[i]].size(); },
      [&](size_t i, Entry* out) {
        read_ahead(rows, i, kept.size(), [&](size_t later) { return kept[later]; });
        for (const Entry& entry : rows[kept[i]]) *out++ = entry;
        return out;
      });
  merged.weights = std::move(distinct.weights);
  return {share(std::move(merged)), std::move(row_of)};
}

template Tallied<Label> merge_rows(Items);
template Tallied<LabelCount> merge_rows(Profiles);

}  // namespace coincide
