#pragma once

#include <memory>
#include <optional>

#include "encode/chunks.hpp"
#include "platform/buffer.hpp"
#include "platform/kernels.hpp"

namespace coincide {

struct NumberChunk {
  NumberType type;
  const char* data;
  size_t size;
  std::ptrdiff_t stride;                // in bytes
  const std::uint8_t* mask = nullptr;   // numpy's: a nonzero byte is a missing cell
  const std::uint8_t* valid = nullptr;  // Arrow's: a zero bit is a missing cell
  size_t valid_offset = 0;

  // For a chunk with a mask or validity bits: 255 for each missing row, else 0.
  void mark_gaps(size_t first, size_t n, std::uint8_t* gaps) const;
};

// A view of someone else's numbers.
struct Numbers {
  Chunks<NumberChunk> chunks;
  std::vector<std::shared_ptr<const void>> owners;
  bool is_bool = false;
};

template <class Body>  // body(T{})
decltype(auto) with_number_type(NumberType type, Body&& body) {
  switch (type) {
    case NumberType::i8:
      return body(std::int8_t{});
    case NumberType::i16:
      return body(std::int16_t{});
    case NumberType::i32:
      return body(std::int32_t{});
    case NumberType::i64:
      return body(std::int64_t{});
    case NumberType::u8:
      return body(std::uint8_t{});
    case NumberType::u16:
      return body(std::uint16_t{});
    case NumberType::u32:
      return body(std::uint32_t{});
    case NumberType::u64:
      return body(std::uint64_t{});
    case NumberType::f32:
      return body(float{});
    default:
      return body(double{});
  }
}

struct EncodedNumbers {
  Buffer<Code> codes;
  Buffer<Key> values;  // ascending; the bits of numbers of `type`
  NumberType type;     // i64, u64 or f64
};

// The chunks must share one type.
EncodedNumbers encode_numbers(const Numbers& numbers);

// Rows [begin, begin + n) as doubles, with NaN for the missing ones.
void load_doubles(const Numbers& numbers, size_t begin, size_t n, double* out);
Buffer<double> to_doubles(const Numbers& numbers);

}  // namespace coincide
