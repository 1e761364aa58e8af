#include "encode/sort.hpp"

#include <bit>

#include "encode/partition.hpp"

namespace coincide {
namespace {

constexpr size_t kInsertionLimit = 24;
constexpr int kMaxDigitBits = 10;  // 4 KiB of stack a level: musl gives a thread 128

void insertion_sort(const KeyedIndex* in, KeyedIndex* out, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    const KeyedIndex pair = in[i];
    size_t j = i;
    for (; j && out[j - 1].key > pair.key; --j) out[j] = out[j - 1];
    out[j] = pair;
  }
}

// Each level splits the range that its keys really span, which suits the bits of doubles too.
struct Digits {
  Key low = ~Key{0}, high = 0;
  int shift = 0;

  void include(const KeyedIndex* pairs, size_t n) {
    for (size_t i = 0; i < n; ++i) {
      low = std::min(low, pairs[i].key);
      high = std::max(high, pairs[i].key);
    }
  }
  void settle(size_t n) {
    const int bits = std::min(kMaxDigitBits, static_cast<int>(std::bit_width(n)));
    shift = std::max(0, static_cast<int>(std::bit_width(high - low)) - bits);
  }
  size_t of(Key key) const { return (key - low) >> shift; }
  size_t n_buckets() const { return of(high) + 1; }
};

// The result goes to `out`, which is either `pairs` or `spare`.
void radix_sort(KeyedIndex* pairs, KeyedIndex* spare, KeyedIndex* out, size_t n) {
  if (n <= kInsertionLimit) return insertion_sort(pairs, out, n);
  if (n > kLightGrain) checkpoint();
  Digits digits;
  digits.include(pairs, n);
  if (digits.low == digits.high) return insertion_sort(pairs, out, n);
  digits.settle(n);

  const size_t n_buckets = digits.n_buckets();
  Offset ends[(1 << kMaxDigitBits) + 1];
  std::fill_n(ends, n_buckets + 1, 0);
  for (size_t i = 0; i < n; ++i) ++ends[digits.of(pairs[i].key) + 1];
  for (size_t b = 1; b < n_buckets; ++b) ends[b] += ends[b - 1];
  for (size_t i = 0; i < n; ++i) spare[ends[digits.of(pairs[i].key)]++] = pairs[i];

  size_t done = 0;  // one insertion sort finishes each stretch of small buckets
  for (size_t b = 0, begin = 0; b < n_buckets; begin = ends[b++]) {
    if (ends[b] - begin <= kInsertionLimit) continue;
    insertion_sort(spare + done, out + done, begin - done);
    radix_sort(spare + begin, pairs + begin, out + begin, ends[b] - begin);
    done = ends[b];
  }
  insertion_sort(spare + done, out + done, n - done);
}

// The first level, on all threads.
void parallel_sort(const Split& split, KeyedIndex* pairs, KeyedIndex* spare) {
  std::vector<Digits> ranges(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    Digits own;
    own.include(pairs + begin, end - begin);
    ranges[part] = own;
  });
  Digits digits;
  for (const Digits& range : ranges) {
    digits = {std::min(digits.low, range.low), std::max(digits.high, range.high)};
  }
  digits.settle(split.size);

  Partition partition(split, digits.n_buckets());
  split.run([&, digits](size_t part, size_t begin, size_t end) {
    Offset* counts = partition.counts(part);
    for (size_t i = begin; i < end; ++i) ++counts[digits.of(pairs[i].key)];
  });
  partition.settle();
  split.run([&, digits](size_t part, size_t begin, size_t end) {
    auto cursors = partition.cursors(part);
    for (size_t i = begin; i < end; ++i) spare[cursors[digits.of(pairs[i].key)]++] = pairs[i];
  });
  run_parallel(digits.n_buckets(), [&](size_t bucket) {
    const size_t begin = partition.start(bucket);
    radix_sort(spare + begin, pairs + begin, pairs + begin, partition.start(bucket + 1) - begin);
  });
}

}  // namespace

void sort_by_key(Buffer<KeyedIndex>& pairs) {
  const auto by_key = [](const KeyedIndex& a, const KeyedIndex& b) { return a.key < b.key; };
  if (std::is_sorted(pairs.begin(), pairs.end(), by_key)) return;
  Buffer<KeyedIndex> spare(pairs.size());
  const Split split = Split::per_thread(pairs.size(), kLightGrain / 2);
  if (split.n_parts > 1) return parallel_sort(split, pairs.data(), spare.data());
  radix_sort(pairs.data(), spare.data(), pairs.data(), pairs.size());
}

}  // namespace coincide
