#include "encode/factorize.hpp"

#include <atomic>
#include <numeric>

#include "encode/codes.hpp"
#include "encode/key_table.hpp"
#include "encode/many_keys.hpp"
#include "encode/sort.hpp"
#include "platform/kernels.hpp"
#include "platform/parallel.hpp"

namespace coincide {
namespace {

constexpr size_t kFewKeys = size_t{1} << 15;  // one table of these fits the second-level cache

// Several dictionaries made one: codes[starts[d] + c] is what code c of dictionary d became.
struct Merged {
  Factors factors;
  std::vector<size_t> starts{0};
};

Factors by_sorting(Buffer<KeyedIndex> pairs) {
  sort_by_key(pairs);
  const auto is_new = [&](size_t i) { return i == 0 || pairs[i].key != pairs[i - 1].key; };
  const Split split = Split::per_thread(pairs.size(), kLightGrain);
  std::vector<Code> before(split.n_parts + 1);
  split.run([&](size_t part, size_t begin, size_t end) {
    Code n_new = 0;
    for (size_t i = begin; i < end; ++i) n_new += is_new(i);
    before[part + 1] = n_new;
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  Factors result{Buffer<Code>(pairs.size()), Buffer<Key>(before.back())};
  split.run([&](size_t part, size_t begin, size_t end) {
    Code code = before[part] - 1;
    for (; begin < end && !is_new(begin); ++begin) result.codes[pairs[begin].index] = code;
    for (size_t i = begin; i < end; ++i) {
      code += is_new(i);
      result.keys[code] = pairs[i].key;
      result.codes[pairs[i].index] = code;
    }
  });
  return result;
}

Merged merge(std::vector<Buffer<Key>> dictionaries) {
  Merged merged;
  for (const auto& keys : dictionaries) merged.starts.push_back(merged.starts.back() + keys.size());
  const size_t total = merged.starts.back();
  Buffer<KeyedIndex> pairs(total);
  Offset index = 0;
  for (auto& keys : dictionaries) {
    for (const Key key : keys) pairs[index] = {key, index}, ++index;
    keys = Buffer<Key>();
  }
  merged.factors = by_sorting(std::move(pairs));
  return merged;
}

// One hash table a thread. Gives up once a table has more than `limit` keys and they keep coming.
std::optional<Factors> with_few_keys(size_t size, const KeyLoader& load, size_t limit) {
  const Split split = Split::per_thread(size, kLightGrain / 2);
  Buffer<Code> codes(size);
  std::vector<Buffer<Key>> dictionaries(split.n_parts);
  std::atomic<bool> too_many{false};
  split.run([&](size_t part, size_t begin, size_t end) {
    KeyTable table(std::min(size, kBlock));
    Key keys[kBlock];
    for_blocks(begin, end, [&](size_t first, size_t n) {
      if (too_many.load(std::memory_order_relaxed)) return;
      load(first, n, keys);
      Code* out = codes.data() + first;
      const size_t known = table.size();
      table.code_all(keys, n, out);
      const bool mostly_new = table.size() - known > kBlock / 3;
      if (table.size() > (mostly_new ? limit : 8 * kFewKeys)) too_many = true;
    });
    dictionaries[part] = table.release();
  });
  if (too_many) return std::nullopt;

  Merged merged = merge(std::move(dictionaries));
  split.run([&](size_t part, size_t begin, size_t end) {
    const Code* map = merged.factors.codes.data() + merged.starts[part];
    for (size_t i = begin; i < end; ++i) codes[i] = map[codes[i]];
  });
  return Factors{std::move(codes), std::move(merged.factors.keys)};
}

// Whether the first block holds next to no key twice.
bool rarely_repeat(size_t size, const KeyLoader& load) {
  if (size < kLightGrain) return false;
  Key keys[kBlock];
  load(0, kBlock, keys);
  KeyTable table(kBlock);
  for (const Key key : keys) table.code_of(key);
  return table.size() > kBlock - 4;
}

struct KeyRange {
  Key low = ~Key{0}, high = 0;
};

KeyRange sampled_range(size_t size, const KeyLoader& load) {
  constexpr size_t kRuns = 16, kRun = kBlock / kRuns;
  Key keys[kBlock];
  if (size <= kBlock) load(0, size, keys);
  for (size_t run = 0; size > kBlock && run < kRuns; ++run) {
    load((size - kRun) * run / (kRuns - 1), kRun, keys + run * kRun);
  }
  KeyRange range;
  kernels().key_range(keys, std::min(size, kBlock), &range.low, &range.high);
  return range;
}

// Stops early if the range is `longest` or more.
KeyRange whole_range(size_t size, const KeyLoader& load, Key longest) {
  const Split split = Split::per_thread(size, kLightGrain);
  std::vector<KeyRange> ranges(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    Key keys[kBlock];
    KeyRange own;
    for_blocks(begin, end, [&](size_t first, size_t n) {
      if (own.high > own.low && own.high - own.low >= longest) return;
      load(first, n, keys);
      kernels().key_range(keys, n, &own.low, &own.high);
    });
    ranges[part] = own;
  });
  KeyRange all;
  for (const auto [low, high] : ranges) all = {std::min(all.low, low), std::max(all.high, high)};
  return all;
}

// Codes are key - low, with the gaps closed afterwards. Nothing if a key is not below low + range.
std::optional<Factors> within_range(size_t size, const KeyLoader& load, Key low, size_t range) {
  const Split split = Split::per_thread(size, kLightGrain + range / 2);
  Buffer<Code> codes(size);
  std::vector<Buffer<std::uint8_t>> seen(split.n_parts);
  std::atomic<bool> outside{false};
  split.run([&](size_t part, size_t begin, size_t end) {
    seen[part].assign(range, 0);
    Key keys[kBlock];
    size_t first_unseen = 0;  // labels and raters are soon all seen, and need no more marks
    for_blocks(begin, end, [&](size_t first, size_t n) {
      if (outside.load(std::memory_order_relaxed)) return;
      load(first, n, keys);
      Code* out = codes.data() + first;
      const Key highest = kernels().key_offsets(keys, n, low, out);
      if (highest >= range) return outside.store(true);
      if (highest < first_unseen) return;
      std::uint8_t* marks = seen[part].data();
      for (size_t i = 0; i < n; ++i) marks[out[i]] = 1;
      while (first_unseen < range && marks[first_unseen]) ++first_unseen;
    });
  });
  if (outside) return std::nullopt;
  std::uint8_t* marks = seen[0].data();
  for (size_t part = 1; part < seen.size(); ++part) {
    const std::uint8_t* other = seen[part].data();
    for (size_t i = 0; i < range; ++i) marks[i] |= other[i];
  }
  while (!marks[range - 1]) --range;

  Buffer<Key> keys(std::accumulate(marks, marks + range, Code{0}));
  if (keys.size() == range) {
    std::iota(keys.begin(), keys.end(), low);
  } else {
    Buffer<Code> map(range);
    Code next = 0;
    for (size_t i = 0; i < range; next += marks[i++]) keys[map[i] = next] = low + i;
    if (const Key skipped = keys[0] - low;
        skipped + keys.size() == range) {  // as when ids start at 1
      parallel_for(size, 4 * kLightGrain, [=, out = codes.data()](size_t i, size_t end) {
        for (; i < end; ++i) out[i] -= static_cast<Code>(skipped);
      });
    } else {
      remap(codes, map, codes.data());
    }
  }
  return Factors{std::move(codes), std::move(keys)};
}

}  // namespace

Factors factorize(size_t size, const KeyLoader& load) {
  check_size(size);
  if (auto factors = with_few_keys(size, load, kFewKeys)) return std::move(*factors);
  Factors factors = factorize_many(size, load);
  std::vector<Buffer<Key>> dictionary(1);
  dictionary[0] = std::move(factors.keys);
  Factors sorted = merge(std::move(dictionary)).factors;
  remap(factors.codes, sorted.codes, factors.codes.data());
  return {std::move(factors.codes), std::move(sorted.keys)};
}

Factors factorize_scores(size_t size, const KeyLoader& load) {
  check_size(size);
  const size_t limit =
      rarely_repeat(size, load) ? kBlock : std::min(size / 16 + kBlock / 2, 2 * kFewKeys);
  if (auto factors = with_few_keys(size, load, limit)) return std::move(*factors);
  Buffer<KeyedIndex> pairs(size);
  parallel_for(size, kHeavyGrain, [&](size_t begin, size_t end) {
    Key keys[kBlock];
    for_blocks(begin, end, [&](size_t first, size_t n) {
      load(first, n, keys);
      for (size_t i = 0; i < n; ++i) pairs[first + i] = {keys[i], static_cast<Offset>(first + i)};
    });
  });
  return by_sorting(std::move(pairs));
}

Factors factorize_integers(size_t size, const KeyLoader& load) {
  check_size(size);
  const Key longest = std::min<Key>(2 * size + 256, kMissing / 2);
  // A margin round a sample's range nearly always holds every key, which saves a pass.
  KeyRange range = size ? sampled_range(size, load) : KeyRange{0, longest};
  if (range.high - range.low < longest) {
    const Key margin = std::bit_ceil((range.high - range.low) / 32 + 1);
    const Key low = range.low / margin * margin;
    const Key length = std::min(range.high - low + margin + 64, ~Key{0} - low) + 1;
    if (auto factors = within_range(size, load, low, length)) return std::move(*factors);
    range = whole_range(size, load, longest);
  }
  if (range.high - range.low < longest) {
    auto factors = within_range(size, load, range.low, range.high - range.low + 1);
    if (factors) return std::move(*factors);
  }
  return factorize(size, load);
}

}  // namespace coincide
