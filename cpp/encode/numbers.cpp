#include "encode/numbers.hpp"

#include <bit>
#include <cstring>

#include "encode/codes.hpp"
#include "encode/factorize.hpp"
#include "platform/compiler.hpp"
#include "platform/parallel.hpp"

namespace coincide {
namespace {

constexpr Key kSignBit = Key{1} << 63;
constexpr Key kNanKey = ~Key{0};

// Keys sort as their numbers do.
template <class T>
Key key_of(T number) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<Key>(static_cast<double>(number) + 0.0);  // -0 becomes +0
    const Key flip = static_cast<Key>(static_cast<std::int64_t>(bits) >> 63) | kSignBit;
    return (bits ^ flip) | (Key{0} - (number != number));
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<Key>(std::int64_t{number}) ^ kSignBit;
  } else {
    return number;
  }
}

Key bits_of(Key key, NumberType type) {
  if (type == NumberType::u64) return key;
  return type == NumberType::i64 || key & kSignBit ? key ^ kSignBit : ~key;
}

NumberType widest(NumberType type) {
  if (type >= NumberType::f32) return NumberType::f64;
  return type >= NumberType::u8 ? NumberType::u64 : NumberType::i64;
}

template <class Out, class Convert>
void load(const Numbers& numbers, size_t begin, size_t n, Out* out, Convert convert) {
  numbers.chunks.visit(begin, n, [&](const NumberChunk& chunk, size_t first, size_t m, size_t at) {
    with_number_type(chunk.type, [&]<class T>(T) {
      const char* data = chunk.data + static_cast<std::ptrdiff_t>(first) * chunk.stride;
      const auto copy = [data, to = out + at, convert](auto stride, size_t i, size_t size) {
        for (const size_t end = i + size; i < end; ++i) {
          T number;
          std::memcpy(&number, data + static_cast<std::ptrdiff_t>(i) * stride, sizeof number);
          to[i] = convert(number);
        }
      };
      constexpr std::integral_constant<std::ptrdiff_t, sizeof(T)> packed;
      if (chunk.stride != packed) return copy(chunk.stride, 0, m);
      stream_over<T>(data, m, [&](size_t i, size_t size) { copy(packed, i, size); });
    });
  });
}

template <class Out>
void mark_missing(const Numbers& numbers, size_t begin, size_t n, Out* out, Out missing) {
  numbers.chunks.visit(begin, n, [&](const NumberChunk& chunk, size_t first, size_t m, size_t at) {
    if (!chunk.mask && !chunk.valid) return;
    for_blocks(0, m, [&](size_t done, size_t length) {
      std::uint8_t gaps[kBlock];
      chunk.mark_gaps(first + done, length, gaps);
      Out* cells = out + at + done;
      for (size_t i = 0; i < length; ++i) {
        const Out cell = cells[i];
        cells[i] = gaps[i] ? missing : cell;
      }
    });
  });
}

// What lay under a mask is not a value of the column.
void drop_masked(const Numbers& numbers, Factors& factors) {
  parallel_for(factors.codes.size(), kLightGrain, [&](size_t begin, size_t end) {
    mark_missing(numbers, begin, end - begin, factors.codes.data() + begin, kMissing);
  });
  const auto counts = count_codes(factors.codes, factors.keys.size());
  Buffer<Code> map(counts.size());
  Code n_used = 0;
  for (size_t code = 0; code < counts.size(); ++code) {
    map[code] = n_used;
    if (counts[code]) factors.keys[n_used++] = factors.keys[code];
  }
  if (n_used < map.size()) remap(factors.codes, map, factors.codes.data());
  factors.keys.resize(n_used);
}

}  // namespace

void NumberChunk::mark_gaps(size_t first, size_t n, std::uint8_t* gaps) const {
  if (const std::uint8_t* flags = mask) {
    for (size_t i = 0; i < n; ++i) gaps[i] = flags[first + i] ? 255 : 0;
    return;
  }
  const std::uint8_t* bits = valid;
  for (size_t i = 0, bit = valid_offset + first; i < n; ++i, ++bit) {
    gaps[i] = static_cast<std::uint8_t>(bit_at(bits, bit) - 1);
  }
}

EncodedNumbers encode_numbers(const Numbers& numbers) {
  const auto& pieces = numbers.chunks.pieces();
  const NumberType type = pieces.empty() ? NumberType::i64 : widest(pieces[0].type);
  const KeyLoader keys = [&](size_t begin, size_t n, Key* out) {
    load(numbers, begin, n, out, [](auto number) { return key_of(number); });
  };
  const size_t size = numbers.chunks.size();
  Factors factors =
      type == NumberType::f64 ? factorize_scores(size, keys) : factorize_integers(size, keys);

  if (type == NumberType::f64 && factors.keys.back() == kNanKey) drop_last_key(factors);
  if (std::any_of(pieces.begin(), pieces.end(), [](auto& c) { return c.mask || c.valid; })) {
    drop_masked(numbers, factors);
  }
  for (Key& key : factors.keys) key = bits_of(key, type);
  return {std::move(factors.codes), std::move(factors.keys), type};
}

void load_doubles(const Numbers& numbers, size_t begin, size_t n, double* out) {
  load(numbers, begin, n, out, [](auto number) { return static_cast<double>(number); });
  mark_missing(numbers, begin, n, out, kUndefined);
}

Buffer<double> to_doubles(const Numbers& numbers) {
  Buffer<double> out(numbers.chunks.size());
  parallel_for(out.size(), kLightGrain, [&](size_t begin, size_t end) {
    load_doubles(numbers, begin, end - begin, out.data() + begin);
  });
  return out;
}

}  // namespace coincide
