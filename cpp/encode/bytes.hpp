// The fast path for wide data: small whole numbers become one byte a cell in a single pass.
#pragma once

#include <array>
#include <span>

#include "encode/numbers.hpp"

namespace coincide {

struct Bytes {
  Buffer<std::uint8_t> cells;        // number - base, or kMissingByte
  std::vector<std::uint8_t> in_use;  // in the order of their values
  std::int64_t base = 0;
};

// A cell's place among the values in use.
class CodeAt {
 public:
  explicit CodeAt(const Bytes& bytes) : cells_(bytes.cells) {
    code_of_.fill(kMissing);
    for (Code code = 0; code < bytes.in_use.size(); ++code) code_of_[bytes.in_use[code]] = code;
  }
  Code operator()(size_t at) const { return at < cells_.size() ? code_of_[cells_[at]] : kMissing; }

 private:
  std::span<const std::uint8_t> cells_;
  std::array<Code, 256> code_of_;
};

// Nothing if the numbers are not all whole and close together. Chunks may differ in type.
std::optional<Bytes> encode_bytes(const Numbers& numbers);

// Other data with up to 255 values gets here piece by piece, so that its four-byte codes never
// exist all at once: narrow each piece, then join them with a map from each one's codes to shared
// ones.
Bytes narrow(std::span<const Code> codes);
Bytes join(std::span<const Bytes* const> pieces, std::span<const std::span<const Code>> maps);

}  // namespace coincide
