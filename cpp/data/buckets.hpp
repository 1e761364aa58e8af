// Labels are stored by item. Diagnostics read them by rater, window, category or group.
#pragma once

#include "data/rows.hpp"
#include "encode/partition.hpp"

namespace coincide {

// One row a bucket, in the order of the input whatever the number of threads. visit(i, emit) is
// called twice for each i below n, and calls emit(bucket, entry) any number of times.
template <class Entry, class Visit>
Rows<Entry> into_buckets(size_t n, size_t n_buckets, Visit visit) {
  const Split split = Split::per_thread(n, kLightGrain + n_buckets);
  Partition partition(split, n_buckets);
  split.run([&](size_t part, size_t begin, size_t end) {
    Offset* counts = partition.counts(part);
    for (size_t i = begin; i < end; ++i) visit(i, [=](Code bucket, Entry) { ++counts[bucket]; });
  });
  partition.settle();
  Rows<Entry> rows{Buffer<Offset>(n_buckets + 1), Buffer<Entry>(partition.start(n_buckets)), {}};
  for (size_t bucket = 0; bucket <= n_buckets; ++bucket) {
    rows.offsets[bucket] = partition.start(bucket);
  }
  split.run([&](size_t part, size_t begin, size_t end) {
    Offset* cursors = partition.counts(part);
    Entry* out = rows.entries.data();
    for (size_t i = begin; i < end; ++i) {
      visit(i, [=](Code bucket, Entry entry) { out[cursors[bucket]++] = entry; });
    }
  });
  return rows;
}

// A stable sort by a key below n_buckets, in time that is the entries' own.
template <class Entry, class KeyOf>
void sort_into_buckets(Buffer<Entry>& entries, size_t n_buckets, KeyOf key) {
  const auto before = [&](const Entry& a, const Entry& b) { return key(a) < key(b); };
  if (std::is_sorted(entries.begin(), entries.end(), before)) return;
  if (8 * entries.size() < n_buckets)
    return std::stable_sort(entries.begin(), entries.end(), before);
  const auto visit = [&](size_t i, auto emit) { emit(key(entries[i]), entries[i]); };
  entries = into_buckets<Entry>(entries.size(), n_buckets, visit).entries;
}

// body(run) for each run of adjacent rows with one key.
template <class Row, class KeyOf, class Body>
void for_each_run(std::span<const Row> rows, KeyOf key, Body body) {
  for (size_t first = 0, last = 0; first < rows.size(); first = last) {
    while (last < rows.size() && std::invoke(key, rows[last]) == std::invoke(key, rows[first]))
      ++last;
    body(rows.subspan(first, last - first));
  }
}

// One row a group, of the numbers of its rows.
inline Rows<Offset> rows_by_group(std::span<const Code> group_of_row) {
  const auto last = std::max_element(group_of_row.begin(), group_of_row.end());
  const auto visit = [&](size_t row, auto emit) {
    emit(group_of_row[row], static_cast<Offset>(row));
  };
  return into_buckets<Offset>(group_of_row.size(), group_of_row.empty() ? 0 : *last + 1, visit);
}

// The parts' results, one after the other.
template <class Row>
Buffer<Row> joined(std::vector<Buffer<Row>> parts) {
  size_t size = 0;
  for (const auto& part : parts) size += part.size();
  Buffer<Row> all(size);
  Row* out = all.data();
  for (auto& part : parts) {
    out = std::copy(part.begin(), part.end(), out);
    part = Buffer<Row>();
  }
  return all;
}

}  // namespace coincide
