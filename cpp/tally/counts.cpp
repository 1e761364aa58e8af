#include "tally/counts.hpp"

#include <bit>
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

struct Stretch {
  Count total = 0;
  std::optional<std::pair<size_t, double>> wrong;  // the first cell that is no count, and its value
};

// Stops at a wrong cell, or once the total is past the limit.
Stretch read_rows(const Numbers& counts, size_t width, size_t begin, size_t end, Profiles& rows) {
  Stretch stretch;
  rows.offsets.assign(end - begin + 1, 0);
  rows.entries.reserve(std::min<size_t>(width, 5) * (end - begin) + kBlock);
  for_blocks(0, (end - begin) * width, [&](size_t first, size_t n) {
    if (stretch.wrong || stretch.total >= kMaxCount) return;
    double cells[kBlock];
    load_doubles(counts, begin * width + first, n, cells);
    Offset filled[kBlock];
    size_t n_filled = 0;
    for (Offset i = 0; i < n; ++i) {
      filled[n_filled] = i;
      n_filled += std::bit_cast<Key>(cells[i]) << 1 != 0;
    }
    const size_t used = rows.entries.size();
    rows.entries.resize(used + n_filled);
    Count total = 0;
    for (size_t k = 0; k < n_filled; ++k) {
      const double cell = cells[filled[k]];
      const auto count = cell >= 0 && cell <= 0x1p53 ? static_cast<std::int64_t>(cell) : 0;
      const auto place = static_cast<Offset>(first + filled[k]), side = static_cast<Offset>(width);
      if (static_cast<double>(count) != cell) {
        stretch.wrong = {begin * width + place, cell};
        return;
      }
      rows.entries[used + k] = {place % side, static_cast<Count>(count)};
      rows.offsets[place / side + 1] = static_cast<Offset>(used + k + 1);
      total += static_cast<Count>(count);
    }
    stretch.total += total;
  });
  for (size_t row = 1; row < rows.offsets.size(); ++row) {  // an empty row ends where it begins
    rows.offsets[row] = std::max(rows.offsets[row], rows.offsets[row - 1]);
  }
  return stretch;
}

}  // namespace

Profiles profiles_from_counts(const Numbers& counts, size_t n_categories) {
  check_size(counts.chunks.size());
  const Split split =
      Split::per_thread(counts.chunks.size() / n_categories, kLightGrain / n_categories + 1);
  std::vector<Profiles> parts(split.n_parts);
  std::vector<Stretch> stretches(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    Profiles rows;
    stretches[part] = read_rows(counts, n_categories, begin, end, rows);
    parts[part] = std::move(rows);
  });
  Count total = 0;
  for (const auto& [own, wrong] : stretches) {
    if (wrong) refuse(wrong->second, wrong->first / n_categories, wrong->first % n_categories);
    if ((total += own) >= kMaxCount) {
      throw InputError("the counts add up to 2^53 or more, which is the limit");
    }
  }
  return join_rows<LabelCount>(parts);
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
