// The humans' labels are reduced to profiles once. A judge then costs a pass over its own labels.
#include "judging/judges.hpp"

#include "coefficients/regroup.hpp"
#include "data/assemble.hpp"
#include "data/split_by_group.hpp"
#include "encode/codes.hpp"
#include "encode/factorize.hpp"
#include "judging/comparison.hpp"

namespace coincide {
namespace {

struct Verdict {
  ItemId item;
  Code code;  // the number of categories if it is excluded
};

struct Panel {
  Tallied<LabelCount> humans;
  std::vector<Buffer<Verdict>> verdicts;  // by judge
};

Panel separate(const Dataset& data, std::span<const RaterId> judges,
               std::span<const bool> excluded) {
  const Items& items = *data.items();
  Buffer<Code> judge_of(data.design().n_raters, kMissing);
  Panel panel{{}, std::vector<Buffer<Verdict>>(judges.size())};
  for (Code judge = 0; judge < judges.size(); ++judge) {
    judge_of.at(judges[judge]) = judge;
    panel.verdicts[judge].reserve(
        std::min<Count>(data.labels_per_rater()[judges[judge]], items.size()));
  }
  const auto counts = [&](Label label) {
    return judge_of[label.rater] == kMissing && !excluded[label.code];
  };
  const auto n_counted = [&](size_t item) {
    size_t total = 0;
    for (const Label label : items[item]) total += counts(label);
    return total;
  };
  const Items humans = build_rows<Label>(items.size(), n_counted, [&](size_t item, Label* out) {
    return std::copy_if(items[item].begin(), items[item].end(), out, counts);
  });
  panel.humans = tally_profiles(humans, excluded.size());
  for (ItemId item = 0; item < items.size(); ++item) {
    if (panel.humans.row_of[item] == kMissing) continue;
    for (const auto [rater, code] : items[item]) {
      if (judge_of[rater] == kMissing) continue;
      panel.verdicts[judge_of[rater]].push_back(
          {item, excluded[code] ? static_cast<Code>(excluded.size()) : code});
    }
  }
  return panel;
}

// The distinct rows of comparison.hpp, and the row of each verdict.
Tallied<LabelCount> tally_verdicts(const Dataset& data, const Tallied<LabelCount>& humans,
                                   std::span<const Verdict> verdicts) {
  const Key n_categories = data.design().n_categories, stride = n_categories + 1;
  Factors factors = factorize_integers(verdicts.size(), [&](size_t begin, size_t n, Key* out) {
    for (const auto [item, code] : verdicts.subspan(begin, n)) {
      *out++ = humans.row_of[item] * stride + code;
    }
  });
  const auto profile = [&](size_t row) { return (*humans.rows)[factors.keys[row] / stride]; };
  const auto counts = [&](size_t row) { return factors.keys[row] % stride < n_categories; };
  Profiles rows = build_rows<LabelCount>(
      factors.keys.size(), [&](size_t row) { return profile(row).size() + counts(row); },
      [&](size_t row, LabelCount* out) {
        out = std::copy_n(profile(row).data(), profile(row).size(), out);
        if (counts(row)) *out++ = {static_cast<Code>(n_categories + factors.keys[row] % stride), 1};
        return out;
      });
  const Items& items = *data.items();
  if (items.weights.empty()) {
    rows.weights = count_codes(factors.codes, rows.size());
  } else {
    rows.weights.assign(rows.size(), 0);
    for (size_t i = 0; i < verdicts.size(); ++i) {
      rows.weights[factors.codes[i]] += items.weights[verdicts[i].item];
    }
  }
  Tallied<LabelCount> tallied{share(std::move(rows)), std::move(factors.codes)};
  if (!data.design().within_groups) return tallied;
  Buffer<Code> groups;
  for (const Verdict& verdict : verdicts)
    groups.push_back(data.design().group_of_item[verdict.item]);
  return split_by_group(tallied, groups, {});
}

SharedRows<LabelCount> tally_clusters(const Design& design, std::span<const Verdict> verdicts,
                                      const Tallied<LabelCount>& tallied) {
  if (design.cluster_of_item.empty()) return nullptr;
  Buffer<Code> cluster(verdicts.size());
  for (size_t i = 0; i < verdicts.size(); ++i)
    cluster[i] = design.cluster_of_item[verdicts[i].item];
  const Assembly members = assemble({cluster, {}, tallied.row_of, design.n_clusters, 0});
  return tally_profiles(members.items, tallied.rows->size()).rows;
}

}  // namespace

Buffer<Measured> compare_judges(const Dataset& data, std::span<const RaterId> judges,
                                std::span<const bool> excluded, const SharedDistance& distance) {
  const Design& design = data.design();
  if (excluded.size() != design.n_categories || distance->n_categories() != design.n_categories) {
    throw std::logic_error("not one a category");
  }
  check_size(2 * design.n_categories + 8);
  std::vector<Code> mirror = design.mirror;
  for (const Code code : design.mirror) mirror.push_back(static_cast<Code>(excluded.size() + code));

  const Panel panel = separate(data, judges, excluded);
  Buffer<Measured> figures(6 * judges.size());
  run_parallel(judges.size(), [&](size_t judge) {
    checkpoint();
    const Buffer<Verdict>& verdicts = panel.verdicts[judge];
    if (verdicts.empty()) return;
    const Tallied<LabelCount> tallied = tally_verdicts(data, panel.humans, verdicts);
    const SharedRows<LabelCount> clusters = tally_clusters(design, verdicts, tallied);
    Measured* out = &figures[6 * judge];
    for (const bool corrected : {false, true}) {
      for (const Side side : {Side::judge, Side::humans, Side::difference}) {
        *out++ =
            measure(bind_rows(judge_comparison(distance, side, corrected), tallied.rows, mirror),
                    side == Side::difference ? clusters : nullptr);
      }
    }
  });
  return figures;
}

}  // namespace coincide
