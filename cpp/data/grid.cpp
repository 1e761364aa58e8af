#include "data/grid.hpp"

#include "platform/kernels.hpp"

namespace coincide {
namespace {

constexpr size_t kMaxPatterns = size_t{1} << 16;

template <class CodeAt>
Items gather(const GridShape shape, CodeAt code_at) {
  const size_t item_stride = shape.item_stride(), rater_stride = shape.rater_stride();
  const auto n_labels = [=](size_t item) {
    size_t total = 0;
    for (size_t rater = 0; rater < shape.n_raters; ++rater) {
      total += code_at(item * item_stride + rater * rater_stride) != kMissing;
    }
    return total;
  };
  return build_rows<Label>(shape.n_items, n_labels, [=](size_t item, Label* out) {
    Label discarded;
    for (RaterId rater = 0; rater < shape.n_raters; ++rater) {
      const Code code = code_at(item * item_stride + rater * rater_stride);
      Label* const places[] = {&discarded, out};  // gaps fall at random: a branch would miss
      *places[code != kMissing] = {rater, code};
      out += code != kMissing;
    }
    return out;
  });
}

// Reads each item's cells as the digits of one number.
struct PatternKeys {
  const Grid& grid;
  std::uint8_t low;
  size_t radix, n_patterns;

  // For item-major cells this also makes the keys between items: cheaper than a transpose.
  void make(size_t first, size_t n, std::uint16_t* out) const {
    const size_t step = grid.item_stride();
    kernels().pattern_keys(grid.cells->data() + first * step, (n - 1) * step + 1, grid.n_raters,
                           grid.rater_stride(), low, static_cast<std::uint16_t>(radix), out);
  }
};

// Interleaved histograms keep a run of equal keys from waiting on one counter.
template <size_t Ways, class Make>  // make(first, n, keys) writes key i to keys[i * step]
Buffer<Offset> histogram(size_t begin, size_t end, size_t n_keys, size_t step, Make make) {
  Buffer<Offset> counts(n_keys * Ways, 0);
  Buffer<std::uint16_t> keys(kBlock * step);
  for_blocks(begin, end, [&](size_t first, size_t n) {
    make(first, n, keys.data());
    size_t i = 0;
    for (; i + 4 <= n; i += 4) {
      for (size_t k = 0; k < 4; ++k) ++counts[keys[(i + k) * step] * Ways + k % Ways];
    }
    for (; i < n; ++i) ++counts[keys[i * step] * Ways];
  });
  for (size_t key = 0; Ways > 1 && key < n_keys; ++key) {
    Offset total = 0;
    for (size_t way = 0; way < Ways; ++way) total += counts[key * Ways + way];
    counts[key] = total;
  }
  return counts;
}

Buffer<Offset> count_keys(const PatternKeys& keys, size_t begin, size_t end) {
  const size_t n_keys = keys.n_patterns, step = keys.grid.item_stride();
  const bool in_twos = step == 1 && n_keys <= 50 && end - begin >= kLightGrain;
  const size_t half = in_twos ? (end - begin) / 2 : 0;
  const auto make = [&](size_t first, size_t n, std::uint16_t* out) { keys.make(first, n, out); };
  Buffer<Offset> counts = n_keys <= kBlock
                              ? histogram<4>(begin + 2 * half, end, n_keys, step, make)
                              : histogram<1>(begin + 2 * half, end, n_keys, step, make);
  if (!in_twos) return counts;

  // Counting is the slowest step, so few patterns are counted two items at a time.
  const auto both = histogram<2>(
      begin, begin + half, n_keys * n_keys, 1, [&](size_t first, size_t n, std::uint16_t* out) {
        std::uint16_t others[kBlock];
        keys.make(first, n, out);
        keys.make(first + half, n, others);
        for (size_t i = 0; i < n; ++i)
          out[i] = static_cast<std::uint16_t>(out[i] * n_keys + others[i]);
      });
  for (size_t key = 0; key < n_keys * n_keys; ++key) {
    counts[key / n_keys] += both[key];
    counts[key % n_keys] += both[key];
  }
  return counts;
}

}  // namespace

Items to_items(const Grid& grid) {
  return gather(grid, [cells = grid.cells->data(), codes = grid.code_of.data()](size_t cell) {
    return codes[cells[cell]];
  });
}

Items to_items(const GridShape& shape, std::span<const Code> cells) {
  return gather(shape, [cells](size_t cell) { return cells[cell]; });
}

std::optional<Items> count_patterns(const Grid& grid) {
  if (grid.n_items < kBlock) return std::nullopt;
  size_t low = 0, high = kMissingByte - 1;
  while (low < high && grid.code_of[low] == kMissing) ++low;
  while (low < high && grid.code_of[high] == kMissing) --high;
  const size_t radix = high - low + 2;  // the last digit is any byte outside the range
  size_t n_patterns = 1;
  for (size_t rater = 0; rater < grid.n_raters; ++rater) {
    n_patterns *= radix;
    if (n_patterns > std::min(kMaxPatterns, grid.n_items / 4)) return std::nullopt;
  }

  const Split split = Split::per_thread(grid.n_items, 2 * kLightGrain);
  std::vector<Buffer<Offset>> counts(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    counts[part] =
        count_keys({grid, static_cast<std::uint8_t>(low), radix, n_patterns}, begin, end);
  });

  Items patterns;
  std::vector<size_t> digits(grid.n_raters);
  for (size_t key = 0; key < n_patterns; ++key) {
    Count weight = 0;
    for (const auto& part : counts) weight += part[key];
    if (weight) {
      for (RaterId rater = 0; rater < grid.n_raters; ++rater) {
        const Code code = grid.code_of[low + digits[rater]];
        if (code != kMissing) patterns.entries.push_back({rater, code});
      }
      patterns.end_row();
      patterns.weights.push_back(weight);
    }
    for (size_t rater = grid.n_raters; rater-- && ++digits[rater] == radix;) digits[rater] = 0;
  }
  return patterns;
}

}  // namespace coincide
