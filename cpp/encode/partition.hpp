#pragma once

#include <vector>

#include "platform/parallel.hpp"

namespace coincide {

// The bookkeeping of a stable parallel scatter of rows into buckets that each fit in cache.
// Each part of the split counts its rows per bucket; after settle(), cursors() says where they go.
class Partition {
 public:
  Partition(const Split& split, size_t n_buckets)
      : places_(split.n_parts, std::vector<Offset>(n_buckets)), starts_(n_buckets + 1) {}

  Offset* counts(size_t part) { return places_[part].data(); }

  void settle() {
    Offset total = 0;
    for (size_t bucket = 0; bucket + 1 < starts_.size(); ++bucket) {
      for (auto& places : places_) {
        const Offset count = places[bucket];
        places[bucket] = total;
        total += count;
      }
      starts_[bucket + 1] = total;
    }
  }

  std::vector<Offset> cursors(size_t part) const { return places_[part]; }
  Offset start(size_t bucket) const { return starts_[bucket]; }

 private:
  std::vector<std::vector<Offset>> places_;
  std::vector<Offset> starts_;
};

}  // namespace coincide
