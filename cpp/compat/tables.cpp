#include "compat/tables.hpp"

#include <atomic>

#include "encode/codes.hpp"
#include "encode/numbers.hpp"

namespace coincide {
namespace {

constexpr size_t kMaxTableCells = size_t{1} << 31;

void check_table_size(size_t n_cells, size_t factor) {
  if (factor && n_cells > kMaxTableCells / factor) {
    throw InputError(
        "the table would have more than 2^31 cells; coincide.Ratings.from_wide and the "
        "coefficients that take it need no table");
  }
}

// Calls body(each), where each(item, visit) calls visit(label) on the item's labels.
template <class Body>
void with_labels(const Dataset& data, Body&& body) {
  if (const auto* grid = std::get_if<Grid>(&data.source())) {
    const auto reader = [grid](auto n_raters) {
      return [n_raters, cells = grid->cells->data(), codes = grid->code_of.data(),
              across = grid->rater_stride(), down = grid->item_stride()](size_t item, auto visit) {
        for (RaterId rater = 0; rater < n_raters; ++rater) {
          const Code code = codes[cells[item * down + rater * across]];
          if (code != kMissing) visit(Label{rater, code});
        }
      };
    };
    if (grid->n_raters == 2) return body(reader(std::integral_constant<size_t, 2>()));  // unrolled
    body(reader(grid->n_raters));
  } else {
    body([&items = *data.items()](size_t item, auto visit) {
      for (const Label& label : items[item]) visit(label);
    });
  }
}

}  // namespace

Buffer<std::int64_t> counts_by_item(const Dataset& data) {
  const size_t n_items = data.n_item_ids(), width = data.design().n_categories;
  check_table_size(n_items, width);
  Buffer<std::int64_t> counts(n_items * width);
  with_labels(data, [&](auto labels_of) {
    parallel_for(n_items, kLightGrain / 4, [&](size_t begin, size_t end) {
      for_blocks(begin, end, [labels_of, width, out = counts.data()](size_t first, size_t n) {
        std::int64_t* row = out + first * width;
        std::fill_n(row, n * width, 0);
        for (size_t item = first; item < first + n; ++item, row += width) {
          labels_of(item, [row](Label label) { ++row[label.code]; });
        }
      });
    });
  });
  return counts;
}

std::optional<Profiles> merge_counts(std::span<const std::int64_t> counts, size_t n_categories) {
  // At most 16 bits a count, so that no total can pass kMaxCount.
  const size_t bits = std::min<size_t>(64 / n_categories, 16);
  if (bits == 0) return std::nullopt;
  Buffer<Key> keys(counts.size() / n_categories);
  check_size(keys.size());
  std::atomic<Key> all_bits = 0;
  parallel_for(keys.size(), kLightGrain / 4, [&](size_t begin, size_t end) {
    const size_t width = n_categories, shift = bits;
    if (all_bits >> shift) return;
    const std::int64_t* cell = counts.data() + begin * width;
    Key seen = 0;
    for (Key& out : std::span(keys).subspan(begin, end - begin)) {
      Key key = 0;
      for (size_t column = 0; column < width; ++column, ++cell) {
        seen |= static_cast<Key>(*cell);
        key = key << shift | static_cast<Key>(*cell);
      }
      out = key;
      if (seen >> shift) break;
    }
    all_bits |= seen;
  });
  if (all_bits >> bits) return std::nullopt;

  Numbers column;
  column.chunks.append(
      {NumberType::u64, reinterpret_cast<const char*>(keys.data()), keys.size(), sizeof(Key)});
  const EncodedNumbers distinct = encode_numbers(column);
  Profiles profiles;
  profiles.weights = count_codes(distinct.codes, distinct.values.size());
  profiles.entries.reserve(distinct.values.size() * std::min<size_t>(n_categories, 4));
  profiles.offsets.reserve(distinct.values.size() + 1);
  for (const Key key : distinct.values) {
    for (Code code = 0; code < n_categories; ++code) {
      const Count count = key >> (n_categories - 1 - code) * bits & ((Key{1} << bits) - 1);
      if (count) profiles.entries.push_back({code, count});
    }
    profiles.end_row();
  }
  return profiles;
}

Buffer<double> cross_table(const Dataset& data, std::span<const double> item_weights) {
  const size_t n_raters = data.design().n_raters, side = data.design().n_categories;
  std::vector<size_t> strides(n_raters);
  size_t size = 1;
  for (size_t rater = n_raters; rater--; size *= side) {
    check_table_size(size, side);
    strides[rater] = size;
  }

  const Split split = Split::fixed(data.n_item_ids(), kLightGrain + size, 16);
  std::vector<Buffer<double>> tables(split.n_parts);
  with_labels(data, [&](auto labels_of) {
    split.run([&](size_t part, size_t begin, size_t end) {
      Buffer<double> table(size, 0.0);
      for_blocks(begin, end,
                 [=, out = table.data(), stride = strides.data()](size_t first, size_t n) {
                   for (size_t item = first; item < first + n; ++item) {
                     size_t cell = 0, n_labels = 0;
                     labels_of(item, [&](Label label) {
                       cell += label.code * stride[label.rater];
                       ++n_labels;
                     });
                     if (n_labels == n_raters)
                       out[cell] += item_weights.empty() ? 1 : item_weights[item];
                   }
                 });
      tables[part] = std::move(table);
    });
  });
  for (const Buffer<double>& table : std::span(tables).subspan(1)) {
    for (size_t cell = 0; cell < size; ++cell) tables[0][cell] += table[cell];
  }
  return std::move(tables[0]);
}

}  // namespace coincide
