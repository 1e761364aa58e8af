// Columns of strings -> codes.
#pragma once

#include <functional>
#include <optional>

#include "encode/dictionary.hpp"
#include "platform/compiler.hpp"

namespace coincide {

// Fills out[0, n) with the strings from `begin` on; n <= kBlock. A null pointer is a missing one.
using StringLoader = std::function<void(size_t begin, size_t n, std::string_view* out)>;

template <class Cell>
struct Encoded {
  Buffer<Cell> codes;  // all bits are set for a missing string
  Strings values;      // in order of first appearance
};
using EncodedStrings = Encoded<Code>;

EncodedStrings encode_strings(size_t size, const StringLoader& load);

// One byte a cell; nothing if there are more than 255 values.
std::optional<Encoded<std::uint8_t>> encode_strings_as_bytes(size_t size, const StringLoader& load);

// For loaders: asks for the memory that they will read a page later. A lone string is not a scan.
inline void prefetch_page_ahead(const char* bytes, size_t size) {
  const auto ahead = reinterpret_cast<std::uintptr_t>(bytes) + 4096;
  for (size_t line = 0; line < std::min<size_t>(size, 4096) / 64; ++line) {
    prefetch(reinterpret_cast<const void*>(ahead + 64 * line));
  }
}

StringLoader stored_strings(const Strings& strings);

// Cells of `width` bytes each, `stride` bytes apart.
StringLoader fixed_width_strings(const char* data, size_t width, std::ptrdiff_t stride);

}  // namespace coincide
