#include "tally/counts.hpp"

#include <sstream>

namespace coincide {
namespace {

[[noreturn]] void refuse(double cell, size_t row, size_t column) {
  std::ostringstream message;
  message << "counts must be whole numbers from 0 to 2^53, but row " << row << ", column " << column
          << " is ";
  if (cell != cell) {
    message << "missing (NaN); write 0 where no one gave the label";
  } else {
    message << (cell < 0        ? "negative"
                : cell > 0x1p53 ? "infinite or too large"
                                : "fractional")
            << " (" << cell << "); pass counts of labels, not shares or raw ratings";
  }
  throw InputError(message.str());
}

}  // namespace

Profiles profiles_from_counts(const Numbers& counts, size_t n_categories) {
  const size_t size = counts.chunks.size();
  check_size(size);
  Profiles profiles;
  profiles.offsets.reserve(size / n_categories + 1);
  profiles.entries.reserve(std::min(size, 4 * (size / n_categories)) + kBlock);
  Count total = 0;
  Code column = 0;
  for_blocks(0, size, [&](size_t first, size_t n) {
    double cells[kBlock];
    load_doubles(counts, first, n, cells);
    size_t used = profiles.entries.size();
    profiles.entries.resize(used + n);
    for (size_t i = 0; i < n; ++i) {
      const auto count =
          cells[i] >= 0 && cells[i] <= 0x1p53 ? static_cast<std::int64_t>(cells[i]) : 0;
      if (static_cast<double>(count) != cells[i]) refuse(cells[i], profiles.size(), column);
      profiles.entries[used] = {column, static_cast<Count>(count)};
      used += count != 0;
      total += static_cast<Count>(count);
      if (++column < n_categories) continue;
      column = 0;
      profiles.offsets.push_back(static_cast<Offset>(used));
    }
    profiles.entries.resize(used);
    if (total >= kMaxCount)
      throw InputError("the counts add up to 2^53 or more, which is the limit");
  });
  return profiles;
}

Items items_from_table(const Numbers& table, size_t n_categories) {
  const Profiles cells = profiles_from_counts(table, n_categories);
  Items items;
  for (Code first = 0; first < cells.size(); ++first) {
    for (const auto [second, count] : cells[first]) {
      const Label pair[] = {{0, first}, {1, second}};
      items.append(pair);
      items.weights.push_back(count);
    }
  }
  return items;
}

}  // namespace coincide
