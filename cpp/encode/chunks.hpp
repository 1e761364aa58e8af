#pragma once

#include <algorithm>
#include <vector>

#include "platform/types.hpp"

namespace coincide {

inline bool bit_at(const std::uint8_t* bits, size_t index) {
  return bits[index / 8] >> (index % 8) & 1;
}

// A column stored in pieces, addressed as one. A Chunk has a `size`.
template <class Chunk>
class Chunks {
 public:
  void append(Chunk chunk) {
    if (chunk.size == 0) return;
    starts_.push_back(size() + chunk.size);
    chunks_.push_back(std::move(chunk));
  }

  size_t size() const { return starts_.back(); }
  const std::vector<Chunk>& pieces() const { return chunks_; }

  // Calls body(chunk, first row in it, rows, rows done before) over rows [begin, begin + n).
  template <class Body>
  void visit(size_t begin, size_t n, Body&& body) const {
    auto index = static_cast<size_t>(std::upper_bound(starts_.begin(), starts_.end(), begin) -
                                     starts_.begin() - 1);
    for (size_t done = 0; done < n; ++index) {
      const size_t first = begin + done - starts_[index];
      const size_t length = std::min(n - done, chunks_[index].size - first);
      body(chunks_[index], first, length, done);
      done += length;
    }
  }

 private:
  std::vector<Chunk> chunks_;
  std::vector<size_t> starts_{0};
};

}  // namespace coincide
