// The two shapes that everything downstream reads: who gave which label to an item, and how often
// each label was given to it.
#pragma once

#include <compare>
#include <memory>
#include <span>

#include "platform/buffer.hpp"
#include "platform/parallel.hpp"

namespace coincide {

struct Label {
  RaterId rater;
  Code code;
  auto operator<=>(const Label&) const = default;
};

struct LabelCount {
  Code code;
  Count count;
  bool operator==(const LabelCount&) const = default;
};

inline Count count_of(const Label&) { return 1; }
inline Count count_of(const LabelCount& entry) { return entry.count; }

inline Count n_labels_in(std::span<const Label> row) { return row.size(); }
inline Count n_labels_in(std::span<const LabelCount> row) {
  Count total = 0;
  for (const LabelCount& entry : row) total += entry.count;
  return total;
}

// Where a profile has the code. Counting has no branch to mispredict, so it beats a search on short
// profiles.
inline size_t place_of(Code code, std::span<const LabelCount> profile) {
  const auto before = [code](const LabelCount& entry) { return entry.code < code; };
  if (profile.size() > 16) {
    const auto found = std::partition_point(profile.begin(), profile.end(), before);
    return static_cast<size_t>(found - profile.begin());
  }
  size_t n = 0;
  for (const LabelCount& entry : profile) n += before(entry);
  return n;
}

// The group of each row, within which chance is taken. Empty if it is taken over all the rows.
struct Grouping {
  Buffer<Code> of_row{};
  // A row of weight 0 is hypothetical, and stands in the place of one copy of its model. Empty if
  // every row is its own.
  Buffer<Offset> model_of{};
  std::vector<Code> mirror{};  // if the rows also hold each one's mirror image

  bool empty() const { return of_row.empty(); }
  size_t model(size_t row) const { return model_of.empty() ? row : model_of[row]; }

  // For rows that are each modelled on one of these.
  Grouping like(Buffer<Offset> models) const {
    if (empty()) return {};
    Buffer<Code> groups(models.size());
    for (size_t row = 0; row < models.size(); ++row) groups[row] = of_row[models[row]];
    return {std::move(groups), std::move(models)};
  }
};

// Rows of varying length. A row stands for weight(row) identical items.
template <class Entry>
struct Rows {
  Buffer<Offset> offsets = Buffer<Offset>(1, 0);
  Buffer<Entry> entries;
  Buffer<Count> weights;  // empty when every weight is 1
  Grouping grouping{};

  size_t size() const { return offsets.size() - 1; }
  Count weight(size_t row) const { return weights.empty() ? 1 : weights[row]; }
  std::span<const Entry> operator[](size_t row) const {
    return {entries.data() + offsets[row], entries.data() + offsets[row + 1]};
  }

  // Closes a row made of the entries pushed since the last one.
  void end_row() {
    check_size(entries.size());
    offsets.push_back(static_cast<Offset>(entries.size()));
  }
  void append(std::span<const Entry> row) {
    entries.insert(entries.end(), row.begin(), row.end());
    end_row();
  }
};

using Items = Rows<Label>;          // a row's labels come in no particular order
using Profiles = Rows<LabelCount>;  // a row's codes ascend and its counts are positive

template <class Entry>
using SharedRows = std::shared_ptr<const Rows<Entry>>;

template <class Entry>
SharedRows<Entry> share(Rows<Entry>&& rows) {
  return std::make_shared<const Rows<Entry>>(std::move(rows));
}

// The parts end to end. Either all have weights or none has.
template <class Entry>
Rows<Entry> join_rows(std::span<Rows<Entry>> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  std::vector<size_t> first_row{0}, first_entry{0};
  for (const Rows<Entry>& part : parts) {
    first_row.push_back(first_row.back() + part.size());
    first_entry.push_back(first_entry.back() + part.entries.size());
  }
  check_size(first_entry.back());
  Rows<Entry> all{Buffer<Offset>(first_row.back() + 1, 0), Buffer<Entry>(first_entry.back()), {}};
  for (const Rows<Entry>& part : parts)
    all.weights.insert(all.weights.end(), part.weights.begin(), part.weights.end());
  run_parallel(parts.size(), [&](size_t i) {
    const Rows<Entry> part = std::move(parts[i]);
    std::copy(part.entries.begin(), part.entries.end(), all.entries.data() + first_entry[i]);
    for (size_t row = 1; row <= part.size(); ++row) {
      all.offsets[first_row[i] + row] = static_cast<Offset>(first_entry[i] + part.offsets[row]);
    }
  });
  return all;
}

// Builds rows in parallel: fill(row, out) writes at most bound(row) entries and returns their end.
template <class Entry, class Bound, class Fill>
Rows<Entry> build_rows(size_t n_rows, Bound bound, Fill fill) {
  const Split split = Split::per_thread(n_rows, kHeavyGrain);
  std::vector<size_t> starts(split.n_parts + 1), lengths(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    size_t total = 0;
    for (size_t row = begin; row < end; ++row) total += bound(row);
    starts[part + 1] = total;
  });
  for (size_t part = 0; part < split.n_parts; ++part) starts[part + 1] += starts[part];
  check_size(starts.back());

  Rows<Entry> rows{Buffer<Offset>(n_rows + 1), Buffer<Entry>(starts.back()), {}};
  rows.offsets[0] = 0;
  split.run([&](size_t part, size_t begin, size_t end) {
    Entry *const first = rows.entries.data() + starts[part], *out = first;
    for_blocks(begin, end, [&](size_t block, size_t n) {
      for (size_t row = block; row < block + n; ++row) {
        out = fill(row, out);
        rows.offsets[row + 1] = static_cast<Offset>(out - rows.entries.data());
      }
    });
    lengths[part] = static_cast<size_t>(out - first);
  });

  size_t used = 0;  // close the gaps that the bounds left between the parts
  for (size_t part = 0; part < split.n_parts; used += lengths[part++]) {
    const auto gap = static_cast<Offset>(starts[part] - used);
    if (gap == 0) continue;
    const Entry* first = rows.entries.data() + starts[part];
    std::copy(first, first + lengths[part], rows.entries.data() + used);
    const size_t end = split.begin(part + 1);
    for (size_t row = split.begin(part); row < end; ++row) rows.offsets[row + 1] -= gap;
  }
  shrink(rows.entries, used);
  return rows;
}

}  // namespace coincide
