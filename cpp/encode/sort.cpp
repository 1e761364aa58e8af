// Keys are split by their leading bits until a run fits the cache. A run is sorted by up to three
// digits, lowest first, which takes no branch to mispredict, and what still ties is sorted again.
#include "encode/sort.hpp"

#include <bit>
#include <numeric>

#include "encode/partition.hpp"

namespace coincide {
namespace {

constexpr size_t kInsertionLimit = 20;
constexpr size_t kCacheLimit = 28'000;
constexpr int kMaxDigitBits = 12;

int width_of(Key key) { return static_cast<int>(std::bit_width(key)); }

// The bits in which some keys differ, counted from the lowest key.
struct Spread {
  Key low = ~Key{0}, high = 0, differing = 0;

  Spread() = default;
  Spread(const KeyedIndex* pairs, size_t n, Key any) {
    for (size_t i = 0; i < n; ++i) include({pairs[i].key, pairs[i].key, pairs[i].key ^ any});
  }
  void include(const Spread& other) {
    *this = {std::min(low, other.low), std::max(high, other.high), differing | other.differing};
  }
  int top() const { return width_of(high - low); }
  int bottom() const { return std::countr_zero(differing); }

 private:
  Spread(Key least, Key most, Key bits) : low(least), high(most), differing(bits) {}
};

void insertion_sort(const KeyedIndex* in, KeyedIndex* out, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    const KeyedIndex pair = in[i];
    size_t j = i;
    for (; j && out[j - 1].key > pair.key; --j) out[j] = out[j - 1];
    out[j] = pair;
  }
}

// Sorts by (key - low) >> shift, and returns the shift. `pairs` and `spare` may change places.
int sort_by_digits(KeyedIndex*& pairs, KeyedIndex*& spare, size_t n, const Spread spread) {
  const int length = spread.top() - spread.bottom();
  const int widest = std::min(kMaxDigitBits, width_of(n));
  const int n_digits = std::min(3, (length + widest - 1) / widest);
  const int bits = std::min(widest, (length + n_digits - 1) / n_digits);
  const size_t radix = size_t{1} << bits;
  int shifts[3];  // highest first
  for (int d = 0; d < 3; ++d) shifts[d] = std::max(spread.bottom(), spread.top() - (d + 1) * bits);
  const auto digit = [=](Key key, int shift) { return (key - spread.low) >> shift & (radix - 1); };

  thread_local Buffer<std::uint16_t> storage;
  storage.assign(3 * radix, 0);
  std::uint16_t* const counts = storage.data();
  for (size_t i = 0; i < n; ++i) {
    for (size_t d = 0; d < 3; ++d) ++counts[d * radix + digit(pairs[i].key, shifts[d])];
  }
  size_t n_collisions = 0;  // on the first digit; the second will part all but one in `radix`
  for (size_t i = 0; i < radix; ++i) n_collisions += size_t{counts[i]} * counts[i];
  const bool two_will_do = n_digits == 3 && 8 * n_collisions < n * radix;

  const int last = n_digits - 1 - two_will_do;
  for (int d = last; d >= 0; --d, std::swap(pairs, spare)) {
    std::uint16_t* next = counts + static_cast<size_t>(d) * radix;
    std::exclusive_scan(next, next + radix, next, std::uint16_t{0});
    const KeyedIndex* in = pairs;
    KeyedIndex* out = spare;
    const int shift = shifts[d];
    for (size_t i = 0; i < n; ++i) out[next[digit(in[i].key, shift)]++] = in[i];
  }
  return shifts[last];
}

void sort_run(KeyedIndex* pairs, KeyedIndex* spare, KeyedIndex* out, size_t n);

void sort_in_cache(KeyedIndex* pairs, KeyedIndex* spare, KeyedIndex* out, size_t n) {
  const Spread spread(pairs, n, pairs[0].key);
  if (!spread.differing) return insertion_sort(pairs, out, n);
  const int shift = sort_by_digits(pairs, spare, n, spread);
  if (pairs != out) std::copy_n(pairs, n, out), spare = pairs;
  if (shift == spread.bottom()) return;
  const auto digits = [=](size_t i) { return (out[i].key - spread.low) >> shift; };
  for (size_t i = 1; i < n; ++i) {
    if (digits(i) != digits(i - 1)) continue;
    const size_t begin = i - 1;
    while (i < n && digits(i) == digits(begin)) ++i;
    sort_run(out + begin, spare + begin, out + begin, i - begin);
  }
}

// The leading bits of doubles bunch up, so fine cells are counted and then joined into buckets.
void split_and_sort(KeyedIndex* pairs, KeyedIndex* spare, KeyedIndex* out, size_t n) {
  const Split split = Split::per_thread(n, kCacheLimit / 2);
  std::vector<Spread> spreads(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    spreads[part] = Spread(pairs + begin, end - begin, pairs[0].key);
  });
  Spread spread;
  for (const Spread& own : spreads) spread.include(own);
  if (!spread.differing) return insertion_sort(pairs, out, n);
  const int shift = std::max(0, spread.top() - std::min(17, width_of(n) - 3));
  const auto cell_of = [shift, low = spread.low](Key key) { return (key - low) >> shift; };

  std::vector<Buffer<Offset>> counts(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    counts[part].assign(cell_of(spread.high) + 1, 0);
    Offset* own = counts[part].data();
    for (size_t i = begin; i < end; ++i) ++own[cell_of(pairs[i].key)];
  });
  constexpr size_t kBuckets = 1024;  // any two in a row hold more than `room`, so 2x this suffice
  const size_t room = std::max<size_t>(4096, n / kBuckets + 1);
  Partition partition(split, 2 * (n / room + 1));
  Buffer<std::uint16_t> bucket_of(counts[0].size());
  size_t last = 0;
  for (size_t cell = 0, held = 0; cell < bucket_of.size(); ++cell) {
    size_t size = 0;
    for (const auto& own : counts) size += own[cell];
    if (size && held && held + size > room) ++last, held = 0;
    held += size;
    bucket_of[cell] = static_cast<std::uint16_t>(last);
    for (size_t part = 0; size && part < split.n_parts; ++part) {
      partition.counts(part)[last] += counts[part][cell];
    }
  }
  partition.settle();

  split.run([&, cell_of, bucket = bucket_of.data()](size_t part, size_t begin, size_t end) {
    auto cursors = partition.cursors(part);
    for (size_t i = begin; i < end; ++i) spare[cursors[bucket[cell_of(pairs[i].key)]]++] = pairs[i];
  });
  run_parallel(last + 1, [&](size_t bucket) {
    const size_t begin = partition.start(bucket);
    sort_run(spare + begin, pairs + begin, out + begin, partition.start(bucket + 1) - begin);
  });
}

// The result goes to `out`, which is either `pairs` or `spare`.
void sort_run(KeyedIndex* pairs, KeyedIndex* spare, KeyedIndex* out, size_t n) {
  if (n <= kInsertionLimit) return insertion_sort(pairs, out, n);
  (n <= kCacheLimit ? sort_in_cache : split_and_sort)(pairs, spare, out, n);
}

}  // namespace

void sort_by_key(Buffer<KeyedIndex>& pairs) {
  const auto by_key = [](const KeyedIndex& a, const KeyedIndex& b) { return a.key < b.key; };
  if (std::is_sorted(pairs.begin(), pairs.end(), by_key)) return;
  Buffer<KeyedIndex> spare(pairs.size());
  sort_run(pairs.data(), spare.data(), pairs.data(), pairs.size());
}

}  // namespace coincide
