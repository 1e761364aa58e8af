#include "data/assemble.hpp"

#include <atomic>
#include <numeric>

#include "encode/partition.hpp"
#include "platform/compiler.hpp"

namespace coincide {
namespace {

// Rows go first to buckets of consecutive items, then to their item inside a bucket, so that no
// pass writes at random outside the cache.
class Assembler {
 public:
  Assembler(const LongColumns& columns, const AssemblyOptions& options)
      : columns_(columns),
        options_(options),
        scale_(bucket_scale(columns)),
        n_buckets_((columns.n_items * scale_ >> 32) + 1),
        split_(Split::per_thread(columns.codes.size(), kLightGrain / 2)),
        partition_(split_, n_buckets_) {}

  Assembly run() {
    scatter();
    result_.items.offsets.resize(columns_.n_items + 1);
    const Split split = Split::fixed(n_buckets_, 1, split_.n_parts);
    std::vector<Assembly> findings(split.n_parts);
    split.run([&](size_t part, size_t begin, size_t end) {
      Scratch scratch{{}, {}, {}, Buffer<Offset>(anonymous() ? 0 : columns_.n_raters, 0)};
      for (size_t bucket = begin; bucket < end; ++bucket) {
        if (bucket % 16 == 15) checkpoint();
        sort_bucket(bucket, scratch);
        if (!anonymous()) mark_repeats(bucket, scratch.last_seen.data(), findings[part]);
      }
    });
    for (const Assembly& found : findings) {
      if (result_.n_conflicts == 0) result_.conflict = found.conflict;
      result_.n_conflicts += found.n_conflicts;
      result_.n_repeats += found.n_repeats;
    }
    if (result_.n_repeats + result_.n_conflicts) drop_marked();
    return std::move(result_);
  }

 private:
  struct Scratch {
    Buffer<Label> labels;
    Buffer<Offset> rows, cursors, last_seen;
  };

  // An item's bucket is item * scale >> 32. Buckets of 2^k items would, if all items have as many
  // labels, start in the same few cache sets.
  static Key bucket_scale(const LongColumns& columns) {
    const size_t n_buckets = std::clamp<size_t>(columns.codes.size() / 30'011, 1, 509);
    const Key n_items = std::clamp<Key>(columns.n_items / n_buckets + 2, 2, 65'000);
    return (Key{1} << 32) / n_items;
  }

  bool anonymous() const { return columns_.raters.empty(); }
  size_t first_item(size_t bucket) const {
    return std::min<size_t>(((Key{bucket} << 32) + scale_ - 1) / scale_, columns_.n_items);
  }

  template <class Body>  // body(row, item, label)
  void for_rows(size_t begin, size_t end, Body body) const {
    const LongColumns columns = columns_;
    const size_t n_raters = anonymous() ? 1 : columns.n_raters;
    for (size_t row = begin; row < end; ++row) {
      const Label label{columns.raters.empty() ? 0 : columns.raters[row], columns.codes[row]};
      const ItemId item = columns.items[row];
      if (label.code != kMissing && item < columns.n_items && label.rater < n_raters) {
        body(row, item, label);
      }
    }
  }

  void scatter() {
    const Key scale = scale_;
    split_.run([&](size_t part, size_t begin, size_t end) {
      Offset* counts = partition_.counts(part);
      for_rows(begin, end, [=](size_t, ItemId item, Label) { ++counts[item * scale >> 32]; });
    });
    partition_.settle();
    const size_t size = partition_.start(n_buckets_);
    result_.items.entries.resize(size);
    result_.source_rows.resize(options_.record_rows ? size : 0);
    low_bits_.resize(size);
    split_.run([&](size_t part, size_t begin, size_t end) {
      auto cursors = partition_.cursors(part);
      Label* labels = result_.items.entries.data();
      Offset* rows = options_.record_rows ? result_.source_rows.data() : nullptr;
      std::uint16_t* low_bits = low_bits_.data();
      for_rows(begin, end, [=, next = cursors.data()](size_t row, ItemId item, Label label) {
        const Offset place = next[item * scale >> 32]++;
        const size_t ahead =
            std::min<size_t>(place + size_t{32}, size);  // too many streams for the CPU to foresee
        prefetch(labels + ahead);
        prefetch(low_bits + ahead);
        labels[place] = label;
        low_bits[place] = static_cast<std::uint16_t>(item);
        if (rows) rows[place] = static_cast<Offset>(row);
      });
    });
  }

  void sort_bucket(size_t bucket, Scratch& scratch) {
    const Offset begin = partition_.start(bucket), n = partition_.start(bucket + 1) - begin;
    const size_t n_items = first_item(bucket + 1) - first_item(bucket);
    std::uint16_t* item = low_bits_.data() + begin;
    const size_t first = first_item(bucket);
    for (size_t i = 0; i < n; ++i) item[i] = static_cast<std::uint16_t>(item[i] - first);
    Offset* ends = result_.items.offsets.data() + first + 1;
    const auto permute = [&]<class T>(Buffer<T>& values, Buffer<T>& copy) {
      copy.resize(n);
      std::copy_n(values.data() + begin, n, copy.data());
      std::copy(scratch.cursors.begin(), scratch.cursors.end(), ends);
      for (size_t i = 0; i < n; ++i) values[ends[item[i]]++] = copy[i];
    };
    scratch.cursors.assign(n_items, 0);
    for (size_t i = 0; i < n; ++i) ++scratch.cursors[item[i]];
    std::exclusive_scan(scratch.cursors.begin(), scratch.cursors.end(), scratch.cursors.begin(),
                        begin);
    permute(result_.items.entries, scratch.labels);
    if (options_.record_rows) permute(result_.source_rows, scratch.rows);
  }

  // last_seen[rater] is one past the place of the rater's latest label.
  void mark_repeats(size_t bucket, Offset* last_seen, Assembly& found) {
    Label* labels = result_.items.entries.data();
    Offset begin = partition_.start(bucket);
    for (size_t item = first_item(bucket), last = first_item(bucket + 1); item < last; ++item) {
      const Offset end = result_.items.offsets[item + 1];
      for (Offset place = begin; place < end; ++place) {
        Offset& seen = last_seen[labels[place].rater];
        if (seen > begin) [[unlikely]] {
          Label &earlier = labels[seen - 1], &later = labels[place];
          if (earlier.code == later.code) {
            ++found.n_repeats;
          } else if (found.n_conflicts++ == 0) {
            found.conflict = {static_cast<ItemId>(item), later.rater, earlier.code, later.code};
          }
          (options_.keep_last ? earlier : later).code = kMissing;
          if (!options_.keep_last) continue;
        }
        seen = place + 1;
      }
      begin = end;
    }
  }

  void drop_marked() {
    Items& items = result_.items;
    Offset kept = 0, place = 0;
    for (size_t item = 0; item < items.size(); ++item) {
      for (; place < items.offsets[item + 1]; ++place) {
        if (options_.record_rows) result_.source_rows[kept] = result_.source_rows[place];
        items.entries[kept] = items.entries[place];
        kept += items.entries[place].code != kMissing;
      }
      items.offsets[item + 1] = kept;
    }
    items.entries.resize(kept);
    if (options_.record_rows) result_.source_rows.resize(kept);
  }

  const LongColumns columns_;
  const AssemblyOptions options_;
  const Key scale_;
  const size_t n_buckets_;
  const Split split_;
  Partition partition_;
  Buffer<std::uint16_t> low_bits_;  // of each scattered label's item
  Assembly result_;
};

// Returns the number of labels written.
size_t write_cells(const LongColumns columns, size_t n_categories, size_t begin, size_t end,
                   std::uint8_t* cells) {
  const size_t n_cells = columns.n_items * columns.n_raters;
  size_t n_labels = 0;
  for (size_t row = begin; row < end; ++row) {
    const size_t item = columns.items[row], rater = columns.raters[row], code = columns.codes[row];
    const bool counts =
        (item < columns.n_items) & (rater < columns.n_raters) & (code < n_categories);
    cells[counts ? item * columns.n_raters + rater : n_cells] = static_cast<std::uint8_t>(code);
    n_labels += counts;
  }
  return n_labels;
}

}  // namespace

Assembly assemble(const LongColumns& columns, const AssemblyOptions& options) {
  check_size(columns.codes.size());
  return Assembler(columns, options).run();
}

std::optional<Grid> assemble_grid(const LongColumns& columns, size_t n_categories) {
  const size_t n_rows = columns.codes.size(), n_raters = columns.n_raters;
  const size_t n_cells = columns.n_items * n_raters;
  const bool is_dense = n_cells >= kBlock && n_cells <= 3 * n_rows && n_cells < kMissing;
  if (columns.raters.empty() || n_categories > kMissingByte || !is_dense) return std::nullopt;

  // Each part fills a grid of its own, with a last cell for the rows that it skips.
  const Split split = Split::fixed(n_rows, 2 * kLightGrain, std::min<size_t>(num_threads(), 4));
  std::vector<Buffer<std::uint8_t>> parts(split.n_parts);
  std::atomic<size_t> n_labels = 0;
  split.run([&](size_t part, size_t begin, size_t end) {
    parts[part].resize(n_cells + 1);
    std::uint8_t* const own = parts[part].data();
    std::fill_n(own, n_cells + 1, kMissingByte);
    n_labels += write_cells(columns, n_categories, begin, end, own);
  });
  Buffer<std::uint8_t> cells = std::move(parts[0]);
  cells.pop_back();
  std::atomic<size_t> n_filled = 0;
  parallel_for(n_cells, 4 * kLightGrain, [&](size_t begin, size_t end) {
    std::uint8_t* const out = cells.data();
    for (const auto& part : std::span(parts).subspan(1)) {
      const std::uint8_t* const other = part.data();
      for (size_t i = begin; i < end; ++i) out[i] = std::min(out[i], other[i]);
    }
    Offset n = 0;
    for (size_t i = begin; i < end; ++i) n += out[i] != kMissingByte;
    n_filled += n;
  });
  if (n_filled != n_labels) return std::nullopt;

  Grid grid{{columns.n_items, n_raters, true},
            std::make_shared<Buffer<std::uint8_t>>(std::move(cells)),
            {}};
  for (Code byte = 0; byte < 256; ++byte)
    grid.code_of[byte] = byte < n_categories ? byte : kMissing;
  return grid;
}

}  // namespace coincide
