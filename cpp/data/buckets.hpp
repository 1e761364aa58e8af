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

// body(run) for each run of adjacent rows with one key.
template <class Row, class Body>
void for_each_run(std::span<const Row> rows, Code Row::* key, Body body) {
  for (size_t first = 0, last = 0; first < rows.size(); first = last) {
    while (last < rows.size() && rows[last].*key == rows[first].*key) ++last;
    body(rows.subspan(first, last - first));
  }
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
