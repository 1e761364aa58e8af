#include "diagnostics/drift.hpp"

#include <numeric>

#include "data/buckets.hpp"
#include "diagnostics/clusters.hpp"
#include "diagnostics/group_crosstab.hpp"
#include "diagnostics/tail.hpp"

namespace coincide {
namespace {

// The part of the significance level spent on single bad windows; the rest is for lasting falls.
constexpr double kShareForDips = 0.2;

struct Placed {
  Code cell;
  Code place;  // the window for a rater's labels, and the item for a window's
};

// Sums of powers of the labels' distances.
struct Powers {
  double n = 0, first = 0, second = 0, third = 0;
  void add(double x) { *this += {1, x, x * x, x * x * x}; }
  void operator+=(const Powers& other) {
    n += other.n;
    first += other.first;
    second += other.second;
    third += other.third;
  }
  double mean() const { return first / n; }
  double variance() const { return second / n - mean() * mean(); }
};

struct Window {
  WindowAgreement agreement;
  Powers powers;
};

Window measure(Code series, Code window, std::span<const Placed> labels,
               const Comparisons& comparisons, Crosstab& crosstab, GroupCrosstab& by_group) {
  const double scale = 1 / comparisons.distance->largest();
  Powers powers;
  crosstab.clear();
  by_group.cells.clear();
  for_blocks(0, labels.size(), [&](size_t first, size_t size) {
    Code cells[kBlock];
    size_t n = 0;
    for (const Placed& label : labels.subspan(first, size)) {
      cells[n] = label.cell;
      n += label.cell != kMissing;
    }
    crosstab.add(comparisons, {cells, n});
    if (comparisons.has_groups()) by_group.cells.insert(by_group.cells.end(), cells, cells + n);
    for (size_t i = 0; i < n; ++i) powers.add(scale * comparisons.cells[cells[i]].distance);
  });
  const auto [n, observed, expected] = by_group.within_groups(crosstab.finish());
  return {{series, window, std::ssize(labels), static_cast<std::int64_t>(n), observed, expected},
          powers};
}

// How far the later labels' distances exceed the earlier ones', as a normal deviate. It uses the
// exact variance and skewness of their sum over all ways to deal the labels to the two periods.
// Labels that vary together count as 1 / design_effect each.
double excess(const Powers& earlier, const Powers& later, double design_effect) {
  Powers all = earlier;
  all += later;
  const double n = all.n, mean = all.mean(), spread = all.variance();
  if (!(spread > 1e-12 * mean * mean) || n < 3) return 0;
  const double lean = all.third / n - 3 * mean * spread - mean * mean * mean;
  const double variance = earlier.n * later.n / (n - 1) * spread;
  const double third = earlier.n * later.n * (earlier.n - later.n) / ((n - 1) * (n - 2)) * lean;
  return without_skew((later.first - later.n * mean) / std::sqrt(variance * design_effect),
                      third / variance * std::sqrt(design_effect / variance));
}

// For each window that has a comparison, the design effect of the contrast between the labels
// before it and its own, with those after it if `lasting`. A cluster on both sides cancels out.
std::vector<double> contrast_effects(const Clustering& clusters, size_t series, bool lasting) {
  std::vector<double> effects;
  if (clusters.series.empty()) return effects;
  double n_all = 0, all_pairs = 0;
  for (const ClusterPairs& window : clusters.series[series]) {
    n_all += window.n;
    all_pairs += window.all;
  }
  double n_earlier = 0, among_earlier = 0, from_earlier = 0;
  for (const ClusterPairs& window : clusters.series[series]) {
    const double a = 1 / n_earlier, b = 1 / (lasting ? n_all - n_earlier : window.n);
    const double across = lasting ? from_earlier - among_earlier : window.earlier;
    const double among_later = lasting ? all_pairs - among_earlier - 2 * across : window.same;
    const double weights = a * a * among_earlier - 2 * a * b * across + b * b * among_later;
    effects.push_back(n_earlier > 0 ? clusters.design_effect(weights, a + b) : 1);
    n_earlier += window.n;
    among_earlier += window.same + 2 * window.earlier;
    from_earlier += window.all;
  }
  return effects;
}

// Empty if the items are independent.
Clustering clusters_over_time(const Comparisons& comparisons, bool per_rater,
                              std::span<const Code> windows, size_t n_windows) {
  if (comparisons.data->design().cluster_of_item.empty()) return {};
  return clustering(comparisons, per_rater, windows, n_windows);
}

Fall find_fall(std::span<const Window> windows, double min_labels, double least_effect,
               const Clustering& clusters, size_t series) {
  std::vector<Powers> from(windows.size() + 1);  // each window and all after it
  double chance = 0;  // n * expected, without the pairs of a label and its own reference
  double chance_weight = 0;
  for (size_t i = windows.size(); i--;) {
    from[i] = from[i + 1];
    from[i] += windows[i].powers;
    if (const double n = windows[i].powers.n; n > 1) {
      chance += n * windows[i].agreement.expected - windows[i].agreement.observed;
      chance_weight += n - 1;
    }
  }
  // With one label a window chance is unknown, and the largest distance understates the fall.
  const double expected = chance > 0 ? chance / chance_weight : 1;

  Fall best{kUndefined, kUndefined, kMissing, kMissing};
  for (const bool lasting : {true, false}) {
    Fall fall = best;
    double most = -HUGE_VAL, n_tried = 0;
    const std::vector<double> effects = contrast_effects(clusters, series, lasting);
    Powers earlier;
    for (size_t i = 0, n_compared = 0; i < windows.size(); earlier += windows[i++].powers) {
      n_compared += windows[i].powers.n > 0;
      const Powers& later = lasting ? from[i] : windows[i].powers;
      if (windows[i].powers.n == 0 || earlier.n < min_labels || later.n < min_labels) continue;
      ++n_tried;
      const double effect = effects.empty() ? 1 : effects[n_compared - 1];
      const double z = excess(earlier, later, std::max(effect, least_effect));
      if (z <= most) continue;
      most = z;
      fall = {0, (later.mean() - earlier.mean()) / expected, windows[i].agreement.window,
              (lasting ? windows.back() : windows[i]).agreement.window};
    }
    if (n_tried == 0) continue;
    fall.p_value = upper_tail(most) * n_tried / (lasting ? 1 - kShareForDips : kShareForDips);
    if (!(fall.p_value >= best.p_value)) best = fall;
  }
  return best;
}

size_t n_windows_in(const Factors& windows) {
  return windows.keys.size() - (!windows.keys.empty() && windows.keys.back() == kNoTime);
}

// Stable, so that sums do not depend on the library's sort.
void sort_by_window(std::span<const Placed> labels, size_t n_windows, std::vector<Offset>& starts,
                    Buffer<Placed>& out) {
  out.resize(labels.size());
  if (n_windows > 8 * labels.size()) {
    std::copy(labels.begin(), labels.end(), out.begin());
    std::stable_sort(out.begin(), out.end(), [](Placed a, Placed b) { return a.place < b.place; });
    return;
  }
  starts.assign(n_windows + 1, 0);
  for (const Placed& label : labels) ++starts[label.place + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const Placed& label : labels) out[starts[label.place]++] = label;
}

// The factor by which labels of one item, which are hard or easy together, widen the variance.
double design_effect(const Rows<Placed>& by_window, const Comparisons& comparisons,
                     const Powers& all) {
  const double scale = 1 / comparisons.distance->largest(), mean = all.mean();
  double squares = 0;
  for (size_t window = 0; window < by_window.size(); ++window) {
    const auto labels = by_window[window];
    double sum = 0;
    for (size_t i = 0; i < labels.size(); ++i) {
      if (labels[i].cell == kMissing) continue;
      sum += scale * comparisons.cells[labels[i].cell].distance - mean;
      if (i + 1 < labels.size() && labels[i + 1].place == labels[i].place) continue;
      squares += sum * sum;
      sum = 0;
    }
  }
  return std::fmax(1, squares / (all.n * all.variance()));
}

}  // namespace

Factors to_windows(std::span<const double> times, double origin, double width) {
  return factorize_integers(times.size(), [&](size_t begin, size_t n, Key* out) {
    for (const double time : times.subspan(begin, n)) {
      // The allowance puts 0.3 into the fourth window of width 0.1.
      const double position = (time - origin) / width + 1e-9;
      *out++ = position >= 0 ? static_cast<Key>(static_cast<std::int64_t>(position)) : kNoTime;
    }
  });
}

Factors to_windows(std::span<const std::int64_t> times, std::int64_t origin, std::int64_t width) {
  return factorize_integers(times.size(), [&](size_t begin, size_t n, Key* out) {
    for (const std::int64_t time : times.subspan(begin, n)) {
      *out++ = time >= origin ? static_cast<Key>(time - origin) / static_cast<Key>(width) : kNoTime;
    }
  });
}

Drift rater_drift(const Comparisons& comparisons, const Factors& windows, double min_labels) {
  const Buffer<Label>& labels = comparisons.data->items()->entries;
  if (windows.codes.size() != labels.size()) throw std::logic_error("times do not match labels");
  const size_t n_windows = n_windows_in(windows);
  const auto by_rater = into_buckets<Placed>(
      labels.size(), comparisons.data->design().n_raters, [&](size_t place, auto emit) {
        const Code window = windows.codes[place];
        if (window >= n_windows) return;
        emit(labels[place].rater, Placed{comparisons.cell_of_label[place], window});
      });

  const Clustering clusters = clusters_over_time(comparisons, true, windows.codes, n_windows);
  Buffer<Fall> falls(by_rater.size());
  const Split split = split_buckets(by_rater.size(), by_rater.entries.size());
  std::vector<Buffer<WindowAgreement>> parts(split.n_parts);
  split.run([&](size_t part, size_t begin, size_t end) {
    Crosstab crosstab(*comparisons.distance, comparisons.mirror);
    GroupCrosstab by_group(comparisons);
    std::vector<Offset> starts;
    Buffer<Placed> sorted;
    std::vector<Window> series;
    Buffer<WindowAgreement> rows;
    for (auto rater = static_cast<RaterId>(begin); rater < end; ++rater) {
      checkpoint();
      sort_by_window(by_rater[rater], n_windows, starts, sorted);
      series.clear();
      for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
        while (last != sorted.end() && last->place == first->place) ++last;
        series.push_back(
            measure(rater, first->place, {first, last}, comparisons, crosstab, by_group));
        rows.push_back(series.back().agreement);
      }
      falls[rater] = find_fall(series, min_labels, 1, clusters, rater);
    }
    parts[part] = std::move(rows);
  });
  return {joined(std::move(parts)), std::move(falls)};
}

Drift pool_drift(const Comparisons& comparisons, const Factors& windows, double min_labels) {
  const Items& items = *comparisons.data->items();
  if (windows.codes.size() != items.entries.size()) {
    throw std::logic_error("times do not match labels");
  }
  const size_t n_windows = n_windows_in(windows);
  const auto by_window = into_buckets<Placed>(items.size(), n_windows, [&](size_t item, auto emit) {
    for (Offset place = items.offsets[item]; place < items.offsets[item + 1]; ++place) {
      const Code window = windows.codes[place];
      if (window >= n_windows) continue;
      emit(window, Placed{comparisons.cell_of_label[place], static_cast<Code>(item)});
    }
  });

  std::vector<Window> series(n_windows);
  split_buckets(n_windows, by_window.entries.size()).run([&](size_t, size_t begin, size_t end) {
    Crosstab crosstab(*comparisons.distance, comparisons.mirror);
    GroupCrosstab by_group(comparisons);
    for (auto window = static_cast<Code>(begin); window < end; ++window) {
      checkpoint();
      series[window] = measure(0, window, by_window[window], comparisons, crosstab, by_group);
    }
  });
  Drift drift;
  Powers all;
  for (const Window& window : series) {
    drift.windows.push_back(window.agreement);
    all += window.powers;
  }
  drift.falls.push_back(find_fall(series, min_labels, design_effect(by_window, comparisons, all),
                                  clusters_over_time(comparisons, false, windows.codes, n_windows),
                                  0));
  return drift;
}

}  // namespace coincide
