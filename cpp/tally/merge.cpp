#include "tally/merge.hpp"

#include <bit>
#include <numeric>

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

// As much of a row as fits in a key, in the order of `precedes`.
class Prefix {
 public:
  template <class Entry>
  explicit Prefix(const Rows<Entry>& rows) {
    Code top_code = 0;
    RaterId top_rater = 0;
    for (const Entry& entry : rows.entries) {
      top_code = std::max(top_code, entry.code);
      if constexpr (std::is_same_v<Entry, Label>) top_rater = std::max(top_rater, entry.rater);
    }
    code_bits_ = static_cast<int>(std::bit_width(top_code + 1));
    bits_ = code_bits_ + static_cast<int>(std::bit_width(top_rater));
  }

  template <class Entry>
  Key operator()(std::span<const Entry> row) const {
    Key key = 0;
    int room = 64;
    for (const Entry& entry : row) {
      Key field = entry.code + 1;
      if constexpr (std::is_same_v<Entry, Label>) field |= Key{entry.rater} << code_bits_;
      for (Count left = count_of(entry); left; --left) {
        if (room < bits_) return key;
        key |= field << (room -= bits_);
      }
    }
    return key;
  }

 private:
  int code_bits_, bits_;
};

template <class Entry>
bool is_merged(const Rows<Entry>& rows) {
  for (size_t row = 1; row < rows.size(); ++row) {
    if (!precedes(rows[row - 1], rows[row])) return false;
  }
  return rows.size() == 0 || !rows[0].empty();
}

// Row numbers in order; a key is 1 where its row differs from the one before, else 0.
template <class Entry>
Buffer<KeyedIndex> sorted_order(const Rows<Entry>& rows) {
  const Prefix prefix(rows);
  Buffer<KeyedIndex> order(rows.size());
  parallel_for(order.size(), 4 * kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      order[row] = {prefix(rows[row]), static_cast<Offset>(row)};
    }
  });
  sort_by_key(order);

  const Split split = Split::fixed(order.size(), 4 * kHeavyGrain);
  std::vector<size_t> starts(split.n_parts + 1, order.size());  // no run of one key is cut
  for (size_t part = 0; part < split.n_parts; ++part) {
    size_t& start = starts[part] = std::max(split.begin(part), part ? starts[part - 1] : 0);
    while (start && start < order.size() && order[start].key == order[start - 1].key) ++start;
  }
  const auto less = [&](const KeyedIndex& a, const KeyedIndex& b) {
    return precedes(rows[a.index], rows[b.index]);
  };
  run_parallel(split.n_parts, [&](size_t part) {
    KeyedIndex *run = order.data() + starts[part], *const last = order.data() + starts[part + 1];
    for (KeyedIndex* end = run; run < last; run = end) {
      while (end < last && end->key == run->key) ++end;
      if (!std::is_sorted(run, end, less)) std::sort(run, end, less);
      run->key = !rows[run->index].empty();
      for (KeyedIndex* next = run + 1; next < end; ++next) next->key = less(next[-1], *next);
    }
  });
  return order;
}

}  // namespace

template <class Entry>
Tallied<Entry> merge_rows(Rows<Entry> rows) {
  Buffer<Code> row_of(rows.size());
  if (is_merged(rows)) {
    std::iota(row_of.begin(), row_of.end(), Code{0});
    return {share(std::move(rows)), std::move(row_of)};
  }
  Buffer<Offset> distinct;
  Buffer<Count> weights;
  distinct.reserve(rows.size());
  weights.reserve(rows.size());
  for (const auto [is_new, row] : sorted_order(rows)) {
    if (is_new) {
      distinct.push_back(row);
      weights.push_back(0);
    }
    row_of[row] = static_cast<Code>(distinct.size()) - 1;  // empty rows come first: kMissing
    if (!distinct.empty()) weights.back() += rows.weight(row);
  }
  Rows<Entry> merged = build_rows<Entry>(
      distinct.size(), [&](size_t i) { return rows[distinct[i]].size(); },
      [&](size_t i, Entry* out) {
        for (const Entry& entry : rows[distinct[i]]) *out++ = entry;
        return out;
      });
  merged.weights = std::move(weights);
  return {share(std::move(merged)), std::move(row_of)};
}

template Tallied<Label> merge_rows(Items);
template Tallied<LabelCount> merge_rows(Profiles);

}  // namespace coincide
