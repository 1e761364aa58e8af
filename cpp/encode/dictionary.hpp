// A column's distinct strings, and what can be learnt of them without decoding each.
#pragma once

#include <span>
#include <string_view>

#include "platform/buffer.hpp"
#include "platform/types.hpp"

namespace coincide {

struct Strings {
  Buffer<char> bytes;
  Buffer<size_t> offsets;

  size_t size() const { return offsets.size() - 1; }
  std::string_view operator[](size_t i) const {
    return {bytes.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }
};

Strings copy_strings(std::span<const std::string_view> views);
Strings select_strings(const Strings& strings, std::span<const Offset> positions);

// The strings' positions, by ascending bytes; for UTF-8 that is by code point.
Buffer<Offset> sorted_order(const Strings& strings);

// Puts the strings in that order, and renumbers the codes into `out`, which may be `codes`.
Strings sort_strings(const Strings& strings, std::span<const Code> codes, Code* out);

// numpy's cells without their padding of zeros: its bytes, and its four-byte characters as UTF-8.
Strings unpadded(const Strings& cells);
Strings to_utf8(const Strings& cells);

// The value of each string that is only digits with a point among them, after a minus sign or none;
// NaN for any other.
double plain_decimal(std::string_view text);
Buffer<double> plain_decimals(const Strings& strings);

}  // namespace coincide
