#include "judging/position.hpp"

#include <array>

#include "data/assemble.hpp"
#include "judging/preferences.hpp"

namespace coincide {
namespace {

struct Outcome {
  std::uint8_t first, decided, swap_test, flip;
};

std::array<Outcome, 16> outcomes_by_choices() {
  std::array<Outcome, 16> outcomes{};
  for (std::uint8_t choices = 0; choices < outcomes.size(); ++choices) {
    Outcome& outcome = outcomes[choices];
    outcome = {0, 0, is_swap_test(choices), is_flip(choices)};
    for (const Choice choice : {choice_in(choices, 0), choice_in(choices, 1)}) {
      outcome.first += choice == kFirst;
      outcome.decided += choice == kFirst || choice == kSecond;
    }
  }
  return outcomes;
}

// A rater's sums over clusters of f and n, the first and all choices in one, and of their products.
// They are integers, so the order of addition does not matter.
struct RaterSums {
  Count f = 0, n = 0, ff = 0, fn = 0, nn = 0;
  Offset swap_tests = 0, flips = 0;
  Offset open_f = 0, open_n = 0;  // so far in the latest cluster
  Code cluster = kMissing;

  void add(Code in_cluster, Outcome outcome) {
    const Offset same = in_cluster == cluster;
    const Count old_f = open_f * same, old_n = open_n * same;
    const Count new_f = old_f + outcome.first, new_n = old_n + outcome.decided;
    f += outcome.first;
    n += outcome.decided;
    ff += new_f * new_f - old_f * old_f;
    fn += new_f * new_n - old_f * old_n;
    nn += new_n * new_n - old_n * old_n;
    swap_tests += outcome.swap_test;
    flips += outcome.flip;
    open_f = static_cast<Offset>(new_f);
    open_n = static_cast<Offset>(new_n);
    cluster = in_cluster;
  }
};

// One row a cluster, whose codes are item ids.
Items items_by_cluster(const Design& design) {
  Buffer<Code> ids(design.cluster_of_item.size());
  for (Code item = 0; item < ids.size(); ++item) ids[item] = item;
  return assemble({design.cluster_of_item, {}, ids, design.n_clusters, 0}).items;
}

}  // namespace

PositionBias position_bias(const Dataset& data, std::span<const std::uint8_t> choices) {
  const Items& items = *data.items();
  if (choices.size() != items.entries.size()) throw std::logic_error("not one a label");
  const size_t n_raters = data.design().n_raters;
  const bool clustered = !data.design().cluster_of_item.empty();
  const Items members = clustered ? items_by_cluster(data.design()) : Items();
  const auto outcomes = outcomes_by_choices();

  const Split split =
      Split::per_thread((clustered ? members : items).size(), kHeavyGrain + n_raters);
  std::vector<std::vector<RaterSums>> parts(split.n_parts, std::vector<RaterSums>(n_raters));
  split.run([&](size_t part, size_t begin, size_t end) {
    RaterSums* sums = parts[part].data();
    const auto add_item = [&](Code cluster, size_t item) {
      for (Offset place = items.offsets[item], last = items.offsets[item + 1]; place < last;
           ++place) {
        sums[items.entries[place].rater].add(cluster, outcomes[choices[place] & 15]);
      }
    };
    for (auto cluster = static_cast<Code>(begin); cluster < end; ++cluster) {
      if (!clustered) {
        add_item(cluster, cluster);
      } else {
        for (const Label member : members[cluster]) add_item(cluster, member.code);
      }
    }
  });

  PositionBias bias{Buffer<Measured>(n_raters), Buffer<Count>(n_raters), Buffer<Count>(n_raters)};
  for (size_t rater = 0; rater < n_raters; ++rater) {
    const auto total = [&](auto member) {
      Count sum = 0;
      for (const auto& part : parts) sum += part[rater].*member;
      return sum;
    };
    bias.n_swap_tests[rater] = total(&RaterSums::swap_tests);
    bias.n_flips[rater] = total(&RaterSums::flips);
    const auto real = [&](auto member) { return static_cast<double>(total(member)); };
    const double n = real(&RaterSums::n), nn = real(&RaterSums::nn);
    if (n == 0) continue;
    const double share = real(&RaterSums::f) / n;
    // The sum over clusters of (f - share * n)^2.
    const double squares = real(&RaterSums::ff) - share * (2 * real(&RaterSums::fn) - share * nn);
    bias.first_share[rater] = {
        share, 0, n, n * n / nn, std::max(squares, 0.0) / (n * n), share * (1 - share) / n};
  }
  return bias;
}

}  // namespace coincide
