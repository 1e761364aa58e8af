#pragma once

#include "platform/buffer.hpp"
#include "platform/parallel.hpp"

namespace coincide {

// Adds up tables of `size` numbers that fill(begin, end, table) makes from ranges of [0, n).
template <class Fill>
Buffer<double> sum_tables(size_t n, size_t size, Fill fill) {
  constexpr size_t kMostParts = 4;
  const Split split = Split::fixed(n, kHeavyGrain + size, kMostParts);
  std::vector<Buffer<double>> tables(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    tables[part].assign(size, 0.0);
    fill(begin, end, tables[part].data());
  });
  for (size_t part = 1; part < tables.size(); ++part) {
    for (size_t i = 0; i < size; ++i) tables[0][i] += tables[part][i];
  }
  return std::move(tables[0]);
}

}  // namespace coincide
