// The fast path for wide data: small whole numbers become one byte a cell in a single pass.
#pragma once

#include <span>

#include "encode/numbers.hpp"

namespace coincide {

struct Bytes {
  Buffer<std::uint8_t> cells;        // number - base, or kMissingByte
  std::vector<std::uint8_t> in_use;  // in the order of their values
  std::int64_t base = 0;
};

// Nothing if the numbers are not all whole and close together. Chunks may differ in type.
std::optional<Bytes> encode_bytes(const Numbers& numbers);

// Other data with up to 255 values gets here piece by piece, so that its four-byte codes never
// exist all at once: narrow each piece, then join them with a map from each one's codes to shared
// ones.
Bytes narrow(std::span<const Code> codes);
Bytes join(std::span<const Bytes* const> pieces, std::span<const std::span<const Code>> maps);

}  // namespace coincide
