#include "encode/sort.hpp"

#include <bit>

#include "platform/parallel.hpp"

namespace coincide {
namespace {

constexpr size_t kInsertionLimit = 24;
constexpr int kMaxDigitBits = 11;

void insertion_sort(const KeyedIndex* in, KeyedIndex* out, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    const KeyedIndex pair = in[i];
    size_t j = i;
    for (; j && out[j - 1].key > pair.key; --j) out[j] = out[j - 1];
    out[j] = pair;
  }
}

// Each level splits the range that its keys really span, which suits the bits of doubles too.
// The result goes to `out`, which is either `pairs` or `spare`.
void radix_sort(KeyedIndex* pairs, KeyedIndex* spare, KeyedIndex* out, size_t n) {
  if (n <= kInsertionLimit) return insertion_sort(pairs, out, n);
  Key low = pairs[0].key, high = low;
  for (size_t i = 1; i < n; ++i) {
    low = std::min(low, pairs[i].key);
    high = std::max(high, pairs[i].key);
  }
  if (low == high) return insertion_sort(pairs, out, n);

  const int bits = std::min(kMaxDigitBits, static_cast<int>(std::bit_width(n)));
  const int shift = std::max(0, static_cast<int>(std::bit_width(high - low)) - bits);
  const size_t n_buckets = ((high - low) >> shift) + 1;
  std::vector<Offset> ends(n_buckets + 1);
  for (size_t i = 0; i < n; ++i) ++ends[((pairs[i].key - low) >> shift) + 1];
  Offset largest = 0;
  for (size_t b = 1; b <= n_buckets; ++b) {
    largest = std::max(largest, ends[b]);
    ends[b] += ends[b - 1];
  }
  for (size_t i = 0; i < n; ++i) spare[ends[(pairs[i].key - low) >> shift]++] = pairs[i];
  if (largest <= kInsertionLimit) return insertion_sort(spare, out, n);

  const Split split = Split::fixed(n_buckets, 1, n / (4 * kHeavyGrain));
  split.run([&](size_t, size_t first, size_t last) {
    for (size_t b = first; b < last; ++b) {
      const size_t begin = b ? ends[b - 1] : 0;
      radix_sort(spare + begin, pairs + begin, out + begin, ends[b] - begin);
    }
  });
}

}  // namespace

void sort_by_key(Buffer<KeyedIndex>& pairs) {
  const auto by_key = [](const KeyedIndex& a, const KeyedIndex& b) { return a.key < b.key; };
  if (std::is_sorted(pairs.begin(), pairs.end(), by_key)) return;
  Buffer<KeyedIndex> spare(pairs.size());
  radix_sort(pairs.data(), spare.data(), pairs.data(), pairs.size());
}

}  // namespace coincide
