// No standard-library or shared inline function may be used here: the linker could keep this
// file's AVX copy for every caller.
#include "platform/kernels.hpp"

#include <string.h>

#include "platform/compiler.hpp"
#include "platform/mix.hpp"

namespace coincide::COINCIDE_KERNELS {
namespace {

using std::size_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;

ByteRange byte_range(const uint8_t* bytes, size_t n) {
  uint8_t low = 255, next_high = 0, top = 0;
  for (size_t i = 0; i < n; ++i) {
    const uint8_t byte = bytes[i], next = static_cast<uint8_t>(byte + 1);
    low = byte < low ? byte : low;
    top = byte > top ? byte : top;
    next_high = next > next_high ? next : next_high;
  }
  return {low, static_cast<uint8_t>(next_high ? next_high - 1 : 0), top == 255};
}

template <class Unsigned>
bool integers_to_bytes(const void* numbers, size_t n, std::int64_t base, uint8_t* __restrict out) {
  const auto* __restrict in = static_cast<const Unsigned*>(numbers);
  Unsigned all_bits = 0;
  for (size_t i = 0; i < n; ++i) {
    const auto offset = static_cast<Unsigned>(in[i] - static_cast<Unsigned>(base));
    all_bits |= offset;
    out[i] = static_cast<uint8_t>(offset);
  }
  return uint64_t{all_bits} < 255 || (uint64_t{all_bits} == 255 && !byte_range(out, n).has_255);
}

// Adding 1.5 * 2^(mantissa bits) leaves a whole number in the low bits, with no conversion that
// could overflow.
template <class Float, class Bits>
bool floats_to_bytes(const void* numbers, size_t n, std::int64_t base, uint8_t* __restrict out) {
  const auto* __restrict in = static_cast<const Float*>(numbers);
  const Float magic = static_cast<Float>(Bits{3} << (sizeof(Float) == 8 ? 51 : 22));
  const Float shift = magic - static_cast<Float>(base);
  const auto bits_of = [](Float x) {
    Bits bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
  };
  constexpr int kSign = 8 * sizeof(Bits) - 1;
  const auto infinity = static_cast<Bits>(sizeof(Float) == 8 ? 0x7ff0000000000000 : 0x7f800000);
  Bits faults = 0;
  stream_over<Float>(in, n, [&](size_t begin, size_t size) {
    const Float* __restrict from = in + begin;
    uint8_t* __restrict to = out + begin;
    Bits own = 0;
    for (size_t i = 0; i < size; ++i) {  // masks, as compilers do not vectorise the comparisons
      const Float x = from[i], shifted = x + shift;
      const Bits offset = bits_of(shifted) - bits_of(magic);
      const Bits is_nan = Bits{0} - ((infinity - (bits_of(x) << 1 >> 1)) >> kSign);
      const Bits rounded = (bits_of(shifted - shift) ^ bits_of(x)) << 1;
      own |= ~is_nan & (rounded | (offset | (offset + 1)) >> 8);
      to[i] = static_cast<uint8_t>(offset | is_nan);
    }
    faults |= own;
  });
  return faults == 0;
}

bool to_bytes(NumberType type, const void* numbers, size_t n, std::int64_t base, uint8_t* out) {
  switch (type) {
    case NumberType::i8:
    case NumberType::u8:
      return integers_to_bytes<uint8_t>(numbers, n, base, out);
    case NumberType::i16:
    case NumberType::u16:
      return integers_to_bytes<uint16_t>(numbers, n, base, out);
    case NumberType::i32:
    case NumberType::u32:
      return integers_to_bytes<uint32_t>(numbers, n, base, out);
    case NumberType::i64:
    case NumberType::u64:
      return integers_to_bytes<uint64_t>(numbers, n, base, out);
    case NumberType::f32:
      return floats_to_bytes<float, uint32_t>(numbers, n, base, out);
    case NumberType::f64:
      return floats_to_bytes<double, uint64_t>(numbers, n, base, out);
  }
  return false;
}

void key_range(const uint64_t* keys, size_t n, uint64_t* low, uint64_t* high) {
  uint64_t least = *low, most = *high;
  for (size_t i = 0; i < n; ++i) {
    least = keys[i] < least ? keys[i] : least;
    most = keys[i] > most ? keys[i] : most;
  }
  *low = least;
  *high = most;
}

uint64_t key_offsets(const uint64_t* keys, size_t n, uint64_t low, uint32_t* __restrict out) {
  uint64_t most = 0;
  for (size_t i = 0; i < n; ++i) {
    const uint64_t offset = keys[i] - low;
    most = offset > most ? offset : most;
    out[i] = static_cast<uint32_t>(offset);
  }
  return most;
}

void pattern_keys(const uint8_t* __restrict bytes, size_t n, size_t n_digits, size_t stride,
                  uint8_t low, uint16_t radix, uint16_t* __restrict out) {
  const auto top = static_cast<uint8_t>(radix - 1);
  memset(out, 0, n * sizeof *out);
  for (size_t digit = 0; digit < n_digits; ++digit, bytes += stride) {
    for (size_t i = 0; i < n; ++i) {
      const auto offset = static_cast<uint8_t>(bytes[i] - low);
      out[i] = static_cast<uint16_t>(out[i] * radix + (offset < top ? offset : top));
    }
  }
}

void sorted_keys(uint32_t (*codes)[kTile], size_t width, unsigned bits, uint64_t* __restrict out) {
  for (size_t last = 1; last < width; ++last) {  // an insertion network, on all rows at once
    for (size_t j = last; j; --j) {
      uint32_t* __restrict low = codes[j - 1], * __restrict high = codes[j];
      for (size_t i = 0; i < kTile; ++i) {
        const uint32_t a = low[i], b = high[i];
        low[i] = a < b ? a : b;
        high[i] = a < b ? b : a;
      }
    }
  }
  memset(out, 0, kTile * sizeof *out);
  for (size_t j = 0; j < width; ++j) {
    const size_t shift = 64 - bits * (j + 1);
    for (size_t i = 0; i < kTile; ++i) out[i] |= uint64_t{codes[j][i] + 1} << shift;
  }
}

void count_shared(const uint64_t* a, const uint64_t* b, size_t n_planes, size_t n_words,
                  uint32_t* out) {
  for (size_t i = 0; i < n_planes; ++i, a += n_words) {
    for (size_t j = 0; j < n_planes; ++j) {
      uint32_t total = 0;
      for (size_t k = 0; k < n_words; ++k) total += count_bits(a[k] & b[j * n_words + k]);
      *out++ = total;
    }
  }
}

// Calls use(draws, n) on batches of 16-bit draws that keep only the bits of `mask`.
template <class Use>
uint64_t draw(uint64_t state, uint64_t n_draws, size_t mask, Use use) {
  constexpr size_t kBatch = 1280;
  const uint64_t masks = mask * 0x0001000100010001;
  alignas(64) uint16_t draws[kBatch];
  while (n_draws) {
    const size_t n = n_draws < kBatch ? n_draws : kBatch;
    const size_t n_words = (n + 31) / 32 * 8;  // whole vectors
    for (size_t i = 0; i < n_words; ++i) {
      const uint64_t word = mix(state += kGoldenStep) & masks;
      memcpy(draws + 4 * i, &word, sizeof word);
    }
    use(draws, n);
    n_draws -= n;
  }
  return state;
}

// Eight running totals hide the latency of addition; their order is the same on every CPU.
template <size_t Vectors>
uint64_t add_drawn(uint64_t state, uint64_t n_draws, const double* table, size_t n_rows,
                   double* sums) {
  constexpr size_t kWays = 8 / Vectors;
  return draw(state, n_draws, (n_rows - 1) * 4 * Vectors, [&](const uint16_t* draws, size_t n) {
    FourDoubles totals[kWays][Vectors] = {};
    const auto add = [&](size_t way, size_t position) {
      for (size_t v = 0; v < Vectors; ++v) {
        FourDoubles row;
        memcpy(&row, table + position + 4 * v, sizeof row);
        totals[way][v] += row;
      }
    };
    size_t i = 0;
    for (; i + kWays <= n; i += kWays) {
      for (size_t way = 0; way < kWays; way += 2) {  // loads are the limit, so two draws share one
        uint32_t both;
        memcpy(&both, draws + i + way, sizeof both);
        add(way, both & 0xffff);
        add(way + 1, both >> 16);
      }
    }
    for (; i < n; ++i) add(0, draws[i]);
    for (size_t v = 0; v < Vectors; ++v) {
      for (size_t way = 1; way < kWays; ++way) totals[0][v] += totals[way][v];
      for (int lane = 0; lane < 4; ++lane) sums[4 * v + lane] += totals[0][v][lane];
    }
  });
}

uint64_t add_drawn_rows(uint64_t state, uint64_t n_draws, const double* table, size_t n_rows,
                        size_t width, double* sums) {
  if (width == 4) return add_drawn<1>(state, n_draws, table, n_rows, sums);
  if (width == 8) return add_drawn<2>(state, n_draws, table, n_rows, sums);
  return add_drawn<4>(state, n_draws, table, n_rows, sums);
}

uint64_t count_draws(uint64_t state, uint64_t n_draws, size_t n_rows, uint32_t* counts) {
  return draw(state, n_draws, n_rows - 1, [&](const uint16_t* draws, size_t n) {
    for (size_t i = 0; i < n; ++i) ++counts[draws[i]];
  });
}

}  // namespace

extern const Kernels table;
const Kernels table{to_bytes,    byte_range,   key_range,      key_offsets, pattern_keys,
                    sorted_keys, count_shared, add_drawn_rows, count_draws};

}  // namespace coincide::COINCIDE_KERNELS
