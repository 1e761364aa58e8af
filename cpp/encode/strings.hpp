#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "platform/buffer.hpp"
#include "platform/types.hpp"

namespace coincide {

// Fills out[0, n) with the strings from `begin` on; n <= kBlock. A null pointer is a missing one.
using StringLoader = std::function<void(size_t begin, size_t n, std::string_view* out)>;

struct Strings {
  Buffer<char> bytes;
  Buffer<size_t> offsets;

  size_t size() const { return offsets.size() - 1; }
  std::string_view operator[](size_t i) const {
    return {bytes.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }
};

struct EncodedStrings {
  Buffer<Code> codes;
  Strings values;  // in order of first appearance
};

EncodedStrings encode_strings(size_t size, const StringLoader& load);

// The strings' positions, by ascending bytes; for UTF-8 that is by code point.
Buffer<Offset> sorted_order(const Strings& strings);

// Cells of `width` bytes, padded with zero characters of `char_size` bytes, as numpy stores text.
StringLoader padded_strings(const char* data, size_t width, size_t char_size);

}  // namespace coincide
