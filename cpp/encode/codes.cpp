#include "encode/codes.hpp"

#include <atomic>
#include <numeric>

#include "platform/parallel.hpp"

namespace coincide {

void remap(std::span<const Code> codes, std::span<const Code> map, Code* out) {
  parallel_for(codes.size(), 2 * kLightGrain, [=](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) out[i] = codes[i] < map.size() ? map[codes[i]] : kMissing;
  });
}

bool any_missing(std::span<const Code> codes) {
  std::atomic<bool> found{false};
  parallel_for(codes.size(), 16 * kLightGrain, [&](size_t begin, size_t end) {
    Code n_missing = 0;
    for (const Code code : codes.subspan(begin, end - begin)) n_missing += code == kMissing;
    if (n_missing) found = true;
  });
  return found;
}

Buffer<Count> count_codes(std::span<const Code> codes, size_t n_values) {
  const Split split = Split::per_thread(codes.size(), 2 * kLightGrain + 4 * n_values);
  std::vector<Buffer<Count>> counts(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    Buffer<Count> own(n_values + 1, 0);
    for (size_t i = begin; i < end; ++i) ++own[std::min<size_t>(codes[i], n_values)];
    own.pop_back();
    counts[part] = std::move(own);
  });
  for (size_t part = 1; part < split.n_parts; ++part) {
    for (size_t code = 0; code < n_values; ++code) counts[0][code] += counts[part][code];
  }
  return std::move(counts[0]);
}

void drop_last_key(Factors& factors) {
  factors.keys.pop_back();
  const auto last = static_cast<Code>(factors.keys.size());
  parallel_for(factors.codes.size(), 4 * kLightGrain,
               [last, codes = factors.codes.data()](size_t i, size_t end) {
                 for (; i < end; ++i) codes[i] = codes[i] == last ? kMissing : codes[i];
               });
}

Factors combine_codes(std::span<const std::span<const Code>> columns, std::span<const Key> sizes) {
  const Key gap = std::accumulate(sizes.begin(), sizes.end(), Key{1}, std::multiplies());
  Factors factors = factorize_integers(columns[0].size(), [&](size_t begin, size_t n, Key* out) {
    Code gaps[kBlock];
    std::fill_n(gaps, n, 0);
    std::fill_n(out, n, 0);
    Key place = 1;
    for (size_t column = columns.size(); column--; place *= sizes[column]) {
      const Code* codes = columns[column].data() + begin;
      for (size_t i = 0; i < n; ++i) out[i] += codes[i] * place;
      for (size_t i = 0; i < n; ++i) gaps[i] |= codes[i] == kMissing;
    }
    if (std::accumulate(gaps, gaps + n, Code{0}) == 0) return;
    for (size_t i = 0; i < n; ++i) out[i] = gaps[i] ? gap : out[i];
  });
  if (!factors.keys.empty() && factors.keys.back() == gap) drop_last_key(factors);
  return factors;
}

PerItem per_item(std::span<const ItemId> items, size_t n_items, std::span<const Code> values) {
  PerItem result{Buffer<Code>(n_items, kMissing)};
  for (size_t row = 0; row < items.size(); ++row) {
    if (values[row] == kMissing || items[row] >= n_items) continue;
    Code& known = result.values[items[row]];
    if ((known != values[row]) & (known != kMissing)) {
      result.conflict = static_cast<Offset>(row);
      break;
    }
    known = values[row];
  }
  return result;
}

}  // namespace coincide
