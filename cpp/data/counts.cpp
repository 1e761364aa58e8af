#include "data/counts.hpp"

#include <bit>
#include <numeric>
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

[[noreturn]] void changed() {
  throw InputError("the counts changed while they were read; pass a copy of them");
}

struct Stretch {
  Count total = 0;
  std::optional<std::pair<size_t, double>> wrong;  // the first cell that is no count, and its value
};

bool is_zero(double cell) { return std::bit_cast<Key>(cell) << 1 == 0; }

size_t count_filled(const Numbers& counts, size_t begin, size_t end) {
  size_t n_filled = end - begin;
  for_blocks(begin, end, [&](size_t first, size_t n) {
    double cells[kBlock];
    load_doubles(counts, first, n, cells);
    n_filled -= static_cast<size_t>(std::count_if(cells, cells + n, is_zero));
  });
  return n_filled;
}

// Fills rows [begin, end), whose entries have the places [used, limit). Stops at a wrong cell, or
// once the total is past its limit.
Stretch read_rows(const Numbers& counts, size_t width, size_t begin, size_t end, size_t used,
                  size_t limit, Profiles& rows) {
  Stretch stretch;
  Offset* ends = &rows.offsets[begin] + 1;
  std::fill_n(ends, end - begin, static_cast<Offset>(used));
  for_blocks(0, (end - begin) * width, [&](size_t first, size_t n) {
    if (stretch.wrong || stretch.total >= kMaxCount) return;
    double cells[kBlock];
    load_doubles(counts, begin * width + first, n, cells);
    Offset filled[kBlock];
    size_t n_filled = 0;
    for (Offset i = 0; i < n; ++i) {
      filled[n_filled] = i;
      n_filled += !is_zero(cells[i]);
    }
    if (n_filled > limit - used) changed();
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
      ends[place / side] = static_cast<Offset>(used + k + 1);
      total += static_cast<Count>(count);
    }
    stretch.total += total;
    used += n_filled;
  });
  if (used != limit && !stretch.wrong && stretch.total < kMaxCount) changed();
  for (size_t row = 1; row < end - begin; ++row) {  // an empty row ends where it begins
    ends[row] = std::max(ends[row], ends[row - 1]);
  }
  return stretch;
}

}  // namespace

Profiles profiles_from_counts(const Numbers& counts, size_t n_categories) {
  check_size(counts.chunks.size());
  const Split split =
      Split::per_thread(counts.chunks.size() / n_categories, kLightGrain / n_categories + 1);
  std::vector<size_t> starts(split.n_parts + 1);
  split.run([&](size_t part, size_t begin, size_t end) {
    starts[part + 1] = count_filled(counts, begin * n_categories, end * n_categories);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Profiles rows{Buffer<Offset>(split.size + 1), Buffer<LabelCount>(starts.back()), {}};
  rows.offsets[0] = 0;
  std::vector<Stretch> stretches(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    stretches[part] =
        read_rows(counts, n_categories, begin, end, starts[part], starts[part + 1], rows);
  });
  Count total = 0;
  for (const auto& [own, wrong] : stretches) {
    if (wrong) refuse(wrong->second, wrong->first / n_categories, wrong->first % n_categories);
    if ((total += own) >= kMaxCount) {
      throw InputError("the counts add up to 2^53 or more, which is the limit");
    }
  }
  return rows;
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
