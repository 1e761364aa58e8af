#include "data/label_counts.hpp"

namespace coincide {
namespace {

constexpr size_t kNetworkSize = 8, kMostRanked = 64;

LabelCount* count_runs(const Code* sorted, size_t n, LabelCount* out) {
  Code previous = kMissing;
  for (Count i = 0, count = 0; i < n; previous = sorted[i++]) {
    const bool is_new = sorted[i] != previous;
    out += is_new;
    count = (count & (Count{is_new} - 1)) + 1;
    out[-1] = {sorted[i], count};
  }
  return out;
}

// Batcher's odd-even merge sort. Like the ranks below, it has no branch to mispredict.
LabelCount* count_by_network(std::span<const Label> labels, LabelCount* out) {
  Code codes[kNetworkSize];
  for (size_t i = 0; i < kNetworkSize; ++i)
    codes[i] = i < labels.size() ? labels[i].code : kMissing;
  const auto order = [&](size_t low, size_t high) {
    const Code a = codes[low], b = codes[high];
    codes[low] = a < b ? a : b;
    codes[high] = a ^ b ^ codes[low];
  };
  order(0, 1), order(2, 3), order(4, 5), order(6, 7);
  order(0, 2), order(1, 3), order(4, 6), order(5, 7), order(1, 2), order(5, 6);
  order(0, 4), order(1, 5), order(2, 6), order(3, 7), order(2, 4), order(3, 5);
  order(1, 2), order(3, 4), order(5, 6);
  return count_runs(codes, labels.size(), out);
}

LabelCount* count_by_rank(std::span<const Label> labels, LabelCount* out) {
  const auto n = static_cast<Code>(labels.size());
  Code codes[kMostRanked], sorted[kMostRanked];
  for (size_t i = 0; i < n; ++i) codes[i] = labels[i].code;
  for (Code i = 0; i < n; ++i) {
    const Code code = codes[i];
    Code rank = 0;
    for (Code j = 0; j < n; ++j) rank += codes[j] < code + (j < i);
    sorted[rank] = code;
  }
  return count_runs(sorted, n, out);
}

LabelCount* count_by_sorting(std::span<const Label> labels, LabelCount* out) {
  Buffer<Code> codes(labels.size());
  for (size_t i = 0; i < codes.size(); ++i) codes[i] = labels[i].code;
  std::sort(codes.begin(), codes.end());
  return count_runs(codes.data(), codes.size(), out);
}

template <class CodeAt>
LabelCount* list_counts(const Offset* counts, size_t n, CodeAt code_at, LabelCount* out) {
  while (n && counts[n - 1] == 0) --n;  // so that `out` stays in bounds
  for (Code i = 0; i < n; ++i) {
    *out = {code_at(i), counts[i]};
    out += counts[i] != 0;
  }
  return out;
}

LabelCount* count_by_histogram(std::span<const Label> labels, Code top, LabelCount* out) {
  thread_local Buffer<Offset> histogram;
  histogram.assign(top + 1, 0);
  Offset* counts = histogram.data();
  for (const Label& label : labels) ++counts[label.code];
  return list_counts(counts, top + 1, std::identity(), out);
}

}  // namespace

LabelCount* count_labels(std::span<const Label> labels, LabelCount* out) {
  if (labels.size() <= kNetworkSize) return count_by_network(labels, out);
  Code top = 0;
  for (const Label& label : labels) top = std::max(top, label.code);
  if (top < 8 * labels.size()) return count_by_histogram(labels, top, out);
  return labels.size() <= kMostRanked ? count_by_rank(labels, out) : count_by_sorting(labels, out);
}

CellCounter::CellCounter(const Grid& grid) : grid_(grid) {
  std::copy_if(grid.code_of.begin(), grid.code_of.end(), std::back_inserter(codes_),
               [](Code code) { return code != kMissing; });
  std::sort(codes_.begin(), codes_.end());
  codes_.push_back(kMissing);
  for (size_t byte = 0; byte < place_of_.size(); ++byte) {
    place_of_[byte] = static_cast<std::uint8_t>(
        std::lower_bound(codes_.begin(), codes_.end(), grid.code_of[byte]) - codes_.begin());
  }
}

// Two histograms, because most raters give the same label and would wait on one counter.
LabelCount* CellCounter::operator()(size_t item, LabelCount* out) const {
  Offset counts[256], others[256];
  std::fill_n(counts, codes_.size(), 0);
  std::fill_n(others, codes_.size(), 0);
  const size_t across = grid_.rater_stride();
  const std::uint8_t* cells = grid_.cells->data() + item * grid_.item_stride();
  size_t rater = 0;
  for (const size_t n = grid_.n_raters; rater + 2 <= n; rater += 2) {
    ++counts[place_of_[cells[rater * across]]];
    ++others[place_of_[cells[(rater + 1) * across]]];
  }
  if (rater < grid_.n_raters) ++counts[place_of_[cells[rater * across]]];
  for (size_t i = 0; i < codes_.size(); ++i) counts[i] += others[i];
  return list_counts(counts, codes_.size() - 1, [this](size_t i) { return codes_[i]; }, out);
}

}  // namespace coincide
