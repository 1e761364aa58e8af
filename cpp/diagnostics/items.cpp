#include "diagnostics/items.hpp"

#include <cmath>

namespace coincide {
namespace {

template <class Result, class Measure>
Buffer<Result> for_each_profile(const Profiles& profiles, Measure measure) {
  Buffer<Result> results(profiles.size());
  parallel_for(profiles.size(), kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) results[row] = measure(row);
  });
  return results;
}

}  // namespace

Buffer<Vote> count_votes(const Profiles& profiles) {
  return for_each_profile<Vote>(profiles, [&](size_t row) {
    const auto profile = profiles[row];
    const auto n_items = static_cast<std::int64_t>(profiles.weight(row));
    const auto n_labels = static_cast<std::int64_t>(n_labels_in(profile));
    Vote vote{n_items, n_labels, std::ssize(profile), 0, 0, kMissing};
    for (const LabelCount& entry : profile) {
      const auto count = static_cast<std::int64_t>(entry.count);
      const double share = static_cast<double>(count) / static_cast<double>(n_labels);
      vote.entropy -= share * std::log2(share);
      if (count >= vote.votes) vote.winner = count > vote.votes ? entry.code : kMissing;
      vote.votes = std::max(vote.votes, count);
    }
    return vote;
  });
}

Buffer<double> agreement_within(const Profiles& profiles, const Distance& distance) {
  return for_each_profile<double>(profiles, [&](size_t row) {
    const auto m = static_cast<double>(n_labels_in(profiles[row]));
    if (m < 2) return kUndefined;
    return 1 - distance.within(profiles[row]) / (m * (m - 1) * distance.largest());
  });
}

Buffer<std::int64_t> votes_for(const Dataset& data, std::span<const ItemId> items,
                               std::span<const Code> codes) {
  const auto& [profiles, row_of] = data.indexed<LabelCount>();
  Buffer<std::int64_t> votes(items.size(), 0);
  for (size_t i = 0; i < items.size(); ++i) {
    if (row_of.at(items[i]) == kMissing) continue;
    for (const auto [code, count] : (*profiles)[row_of[items[i]]]) {
      if (code == codes[i]) votes[i] = static_cast<std::int64_t>(count);
    }
  }
  return votes;
}

}  // namespace coincide
