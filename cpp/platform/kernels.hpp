// The vector loops. kernels.cpp is compiled once per instruction set, with identical results.
#pragma once

#include <cstddef>
#include <cstdint>

namespace coincide {

enum class NumberType { i8, i16, i32, i64, u8, u16, u32, u64, f32, f64 };

struct ByteRange {
  std::uint8_t low, high;  // of the bytes other than 255; low > high if there is none
  bool has_255;
};

inline constexpr std::size_t kDrawTableSize = 4096;  // doubles: fits the first-level cache

inline constexpr std::size_t kTile = 128;

struct Kernels {
  // Writes number - base as a byte and NaN as 255. False if some number is not a whole one in
  // [base, base + 254], a window that must lie inside the type's range.
  bool (*to_bytes)(NumberType type, const void* numbers, std::size_t n, std::int64_t base,
                   std::uint8_t* out);

  ByteRange (*byte_range)(const std::uint8_t* bytes, std::size_t n);

  // Widens [*low, *high] to hold the keys.
  void (*key_range)(const std::uint64_t* keys, std::size_t n, std::uint64_t* low,
                    std::uint64_t* high);

  // Writes the low 32 bits of each key - low, and returns the largest key - low.
  std::uint64_t (*key_offsets)(const std::uint64_t* keys, std::size_t n, std::uint64_t low,
                               std::uint32_t* out);

  // out[i] has the digits min(bytes[i + d * stride] - low, radix - 1), the first one highest.
  void (*pattern_keys)(const std::uint8_t* bytes, std::size_t n, std::size_t n_digits,
                       std::size_t stride, std::uint8_t low, std::uint16_t radix,
                       std::uint16_t* out);

  // Sorts each of kTile rows, whose jth code is codes[j][row], and packs code + 1 into `bits` bits
  // apiece from the top of its key. kMissing pads a short row.
  void (*sorted_keys)(std::uint32_t (*codes)[kTile], std::size_t width, unsigned bits,
                      std::uint64_t* out);

  // Each of two raters has `n_planes` rows of `n_words` words, with a bit for each item. Sets
  // out[i * n_planes + j] to the number of items in both a's row i and b's row j.
  void (*count_shared)(const std::uint64_t* a, const std::uint64_t* b, std::size_t n_planes,
                       std::size_t n_words, std::uint32_t* out);

  // Adds to `sums` n_draws uniform draws from the rows of `table`, and returns the advanced random
  // state. n_rows is a power of two, width is 4, 8 or 16, and their product <= kDrawTableSize.
  std::uint64_t (*add_drawn_rows)(std::uint64_t state, std::uint64_t n_draws, const double* table,
                                  std::size_t n_rows, std::size_t width, double* sums);

  // The same draws, counted per row.
  std::uint64_t (*count_draws)(std::uint64_t state, std::uint64_t n_draws, std::size_t n_rows,
                               std::uint32_t* counts);
};

const Kernels& kernels();

}  // namespace coincide
