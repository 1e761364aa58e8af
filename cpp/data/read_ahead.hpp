// Data that outgrows the cache is asked for a few rows before it is read, so that the waits
// overlap.
#pragma once

#include "data/rows.hpp"
#include "platform/compiler.hpp"

namespace coincide {

// For a loop that is at step i of n, and visits row_at(i). Offsets come first, then entries.
template <class Entry, class RowAt>
void read_ahead(const Rows<Entry>& rows, size_t i, size_t n, RowAt row_at) {
  constexpr size_t kSoon = 16, kLater = 40;
  if (rows.size() < kHeavyGrain || i + kLater >= n) return;
  const auto clamped = [&](size_t step) { return std::min<size_t>(row_at(step), rows.size() - 1); };
  prefetch(&rows.offsets[clamped(i + kLater)]);
  const std::span<const Entry> soon = rows[clamped(i + kSoon)];
  prefetch(soon.data());
  prefetch(soon.data() + soon.size());
}

// For a loop over the rows in order that looks up each label's score.
template <class Entry>
void read_ahead(const Rows<Entry>& rows, size_t row, std::span<const double> scores) {
  constexpr size_t kSoon = 24;
  if (scores.size() < kLightGrain || row + kSoon >= rows.size()) return;
  for (const Entry& entry : rows[row + kSoon]) prefetch(&scores[entry.code]);
}

}  // namespace coincide
