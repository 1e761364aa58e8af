#include "coefficients/group_chance.hpp"

#include "data/buckets.hpp"
#include "distances/label_pool.hpp"

namespace coincide {
namespace {

using Votes = std::span<const Vote>;

struct Cross {
  double distance = 0, pairs = 0;
};

// Works on one group after another.
class GroupWorker {
 public:
  GroupWorker(const Ballots& ballots, const Distance& distance, std::span<Cross> crosses)
      : ballots_(ballots), pool_(distance, ballots.grouping.mirror), crosses_(crosses) {}

  void run(std::span<const Offset> rows, std::span<ChanceTerm> terms) {
    // A row's mirror image is the same item.
    const double copies_of_own = ballots_.grouping.mirror.empty() ? 1 : 2;
    all_.clear();
    for (const Offset row : rows) {
      if (row % kBlock == 0) checkpoint();
      terms[row].weight = read(row, own_);
      const size_t model = ballots_.grouping.model(row);
      if (model != row) read(model, model_);
      pair(own_, model == row ? own_ : model_, -1, [&](const Vote&) { return copies_of_own; });
      all_.insert(all_.end(), own_.begin(), own_.end());
    }
    pair(all_, all_, 1, [&](const Vote& vote) { return copies(vote.row); });

    Cross total;
    double weight = 0, n_items = 0;
    for (const Offset row : rows) {
      total.distance += copies(row) * crosses_[row].distance;
      total.pairs += copies(row) * crosses_[row].pairs;
      weight += copies(row) * terms[row].weight;
      n_items += terms[row].weight > 0 ? copies(row) / copies_of_own : 0;
    }
    const bool has_pairs = n_items > 1 && total.pairs > 1e-6;
    const double mean = std::max(total.distance, 0.0) / total.pairs;
    const double slope =
        2 * weight / total.pairs * (n_items > 2 ? (n_items - 1) / (n_items - 2) : 1);
    for (const Offset row : rows) {
      const double own = terms[row].weight,
                   excess = crosses_[row].distance - mean * crosses_[row].pairs;
      terms[row] = has_pairs ? ChanceTerm{own, own * mean + slope * excess, n_items} : ChanceTerm{};
    }
  }

 private:
  double copies(size_t row) const {
    return ballots_.weights.empty() ? 1 : static_cast<double>(ballots_.weights[row]);
  }
  bool is_second(const Vote& vote) const { return ballots_.first && vote.rater != *ballots_.first; }

  double read(size_t row, Buffer<Vote>& out) const {
    out.clear();
    const double weight = ballots_.read(row, out);
    for (Vote& vote : out) vote.row = static_cast<Offset>(row);
    return weight;
  }

  void sort_by_rater(Buffer<Vote>& votes) const {
    if (ballots_.n_raters == 0) return;
    sort_into_buckets(votes, ballots_.n_raters, [](const Vote& vote) { return vote.rater; });
  }

  void credit(const Vote& target, double distance, double mass) {
    crosses_[target.row].distance += target.mass * distance;
    crosses_[target.row].pairs += target.mass * mass;
  }

  // Credits each target's row with its pairs with the sources, of which each counts factor(source)
  // times; or with a `sign` of -1, takes them away. May reorder both.
  template <class Factor>
  void pair(Buffer<Vote>& targets, Buffer<Vote>& sources, double sign, Factor factor) {
    if (targets.size() <= 16 && sources.size() <= 16) {
      for (const Vote& target : targets) {
        for (const Vote& source : sources) {
          if (ballots_.n_raters && source.rater == target.rater) continue;
          const double mass = sign * factor(source) * source.mass;
          credit(target, mass * pool_.between(target.code, source.code, is_second(target)), mass);
        }
      }
      return;
    }
    const auto pair_all = [&](Votes some, Votes others, double direction) {
      pool_.clear();
      for (const Vote& source : others) pool_.add(source.code, factor(source) * source.mass);
      for (const Vote& target : some) pool_.add(target.code, 0);
      pool_.finish(!some.empty() && is_second(some[0]));
      for (const Vote& target : some) {
        credit(target, sign * direction * pool_.distance_from(target.code),
               sign * direction * pool_.mass());
      }
    };
    if (!ballots_.first) pair_all(targets, sources, 1);
    if (ballots_.n_raters == 0) return;
    sort_by_rater(targets);
    sort_by_rater(sources);
    for_each_run(Votes(targets), &Vote::rater, [&](Votes own) {
      const auto before = [](const Vote& a, const Vote& b) { return a.rater < b.rater; };
      const auto [first, last] = std::equal_range(sources.begin(), sources.end(), own[0], before);
      if (ballots_.first) pair_all(own, sources, 1);
      pair_all(own, Votes(first, last), -1);
    });
  }

  const Ballots& ballots_;
  LabelPool pool_;
  std::span<Cross> crosses_;
  Buffer<Vote> all_, own_, model_;
};

}  // namespace

Buffer<ChanceTerm> chance_terms(const Ballots& ballots, const Distance& distance) {
  const Rows<Offset> groups = rows_by_group(ballots.grouping.of_row);
  Buffer<ChanceTerm> terms(groups.entries.size());
  Buffer<Cross> crosses(terms.size());
  split_buckets(groups.size(), terms.size()).run([&](size_t, size_t begin, size_t end) {
    GroupWorker worker(ballots, distance, crosses);
    for (size_t group = begin; group < end; ++group) worker.run(groups[group], terms);
  });
  return terms;
}

Ballots ballots_of(const Profiles& profiles, Count min_labels, bool by_label) {
  const auto read = [=, &profiles](size_t row, Buffer<Vote>& out) {
    const auto m = static_cast<double>(n_labels_in(profiles[row]));
    if (m < static_cast<double>(min_labels)) return 0.0;
    for (const auto [code, count] : profiles[row]) {
      out.push_back({0, code, static_cast<double>(count) / (by_label ? 1 : m)});
    }
    return by_label ? m : 1.0;
  };
  return {profiles.grouping, profiles.weights, read};
}

}  // namespace coincide
