#include "diagnostics/clusters.hpp"

#include <map>

#include "data/buckets.hpp"

namespace coincide {
namespace {

struct Member {
  Code cluster, window, cell;
};

// Sums of squares between and within clusters, and what they are divided by.
struct Variation {
  double between = 0, df_between = 0, sizes = 0, within = 0, df_within = 0;
};

// `members` are sorted by cluster.
Variation variation_of(std::span<const Member> members, const Comparisons& comparisons) {
  if (members.empty()) return {};
  const double scale = 1 / comparisons.distance->largest(), n = static_cast<double>(members.size());
  double total = 0, squares = 0, squared_means = 0, squared_sizes = 0, n_clusters = 0;
  for_each_run(members, &Member::cluster, [&](std::span<const Member> cluster) {
    double sum = 0;
    for (const Member& member : cluster) {
      const double distance = scale * comparisons.cells[member.cell].distance;
      sum += distance;
      squares += distance * distance;
    }
    const auto size = static_cast<double>(cluster.size());
    total += sum;
    squared_means += sum * sum / size;
    squared_sizes += size * size;
    ++n_clusters;
  });
  return {squared_means - total * total / n, n_clusters - 1, n - squared_sizes / n,
          squares - squared_means, n - n_clusters};
}

// `members` are sorted by cluster and then by window.
std::vector<ClusterPairs> pairs_of(std::span<const Member> members) {
  std::map<Code, ClusterPairs> by_window;
  for_each_run(members, &Member::cluster, [&](std::span<const Member> cluster) {
    for_each_run(cluster, &Member::window, [&](std::span<const Member> run) {
      const auto n = static_cast<double>(run.size());
      ClusterPairs& pairs = by_window[run[0].window];
      pairs.window = run[0].window;
      pairs.n += n;
      pairs.same += n * n;
      pairs.earlier += n * static_cast<double>(run.data() - cluster.data());
      pairs.all += n * static_cast<double>(cluster.size());
    });
  });
  std::vector<ClusterPairs> in_order;
  for (const auto& [window, pairs] : by_window) in_order.push_back(pairs);
  return in_order;
}

double correlation_of(std::span<const Variation> series) {
  Variation all;
  for (const Variation& own : series) {
    all = {all.between + own.between, all.df_between + own.df_between, all.sizes + own.sizes,
           all.within + own.within, all.df_within + own.df_within};
  }
  if (all.df_between == 0) return 1;
  const double within = all.within / all.df_within;
  const double between = (all.between - all.df_between * within) / all.sizes;
  return between > 0 ? std::min(between / (between + within), 1.0) : 0;
}

}  // namespace

Clustering clustering(const Comparisons& comparisons, bool per_rater, std::span<const Code> windows,
                      size_t n_windows) {
  const Items& items = *comparisons.data->items();
  const Design& design = comparisons.data->design();
  const size_t n_series = per_rater ? design.n_raters : 1;
  Rows<Member> members = into_buckets<Member>(items.size(), n_series, [&](size_t item, auto emit) {
    for (Offset place = items.offsets[item]; place < items.offsets[item + 1]; ++place) {
      const Member member{design.cluster_of_item[item], windows.empty() ? 0 : windows[place],
                          comparisons.cell_of_label[place]};
      if (member.cell == kMissing || member.window >= n_windows) continue;
      emit(per_rater ? items.entries[place].rater : 0, member);
    }
  });

  Clustering result;
  result.series.resize(n_series);
  std::vector<Variation> variations(n_series);
  split_buckets(n_series, members.entries.size()).run([&](size_t, size_t begin, size_t end) {
    for (size_t series = begin; series < end; ++series) {
      checkpoint();
      Member* const all = members.entries.data();
      // Stable, so that sums do not depend on the library's sort.
      std::stable_sort(all + members.offsets[series], all + members.offsets[series + 1],
                       [](const Member& a, const Member& b) {
                         return std::pair(a.cluster, a.window) < std::pair(b.cluster, b.window);
                       });
      variations[series] = variation_of(members[series], comparisons);
      result.series[series] = pairs_of(members[series]);
    }
  });
  result.correlation = correlation_of(variations);
  return result;
}

Buffer<double> design_effects(const Comparisons& comparisons) {
  const Design& design = comparisons.data->design();
  Buffer<double> effects(design.n_raters, 1.0);
  if (design.cluster_of_item.empty()) return effects;
  const Clustering found = clustering(comparisons, true);
  for (size_t rater = 0; rater < effects.size(); ++rater) {
    for (const ClusterPairs& only : found.series[rater]) {
      effects[rater] = found.design_effect(only.all, only.n);
    }
  }
  return effects;
}

}  // namespace coincide
