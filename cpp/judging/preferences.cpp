#include "judging/preferences.hpp"

#include <string>

namespace coincide {
namespace {

constexpr size_t kMaxRankedPairs = 100'000'000;

std::uint8_t choice_bits(Code code, Code tie, unsigned order) {
  const int side = (code > tie) - (code < tie);
  return static_cast<std::uint8_t>((kTie + (order ? -side : side)) << 2 * order);
}

}  // namespace

Preferences merge_orders(const Items& showings, size_t n_raters, Code n_grades) {
  Preferences merged;
  Buffer<Label>& labels = merged.items.entries;
  labels.resize(showings.entries.size());
  merged.choices.resize(labels.size());
  merged.sources.resize(labels.size());
  merged.items.offsets.resize(showings.offsets.size());
  Buffer<Offset> last_seen(n_raters, 0);  // one past the place of the rater's latest label
  Offset size = 0;
  for (size_t item = 0; item < showings.size(); ++item) {
    for (Offset place = showings.offsets[item]; place < showings.offsets[item + 1]; ++place) {
      const auto [showing, code] = showings.entries[place];
      const std::uint8_t bits = choice_bits(code, n_grades, showing % 2);
      Offset& seen = last_seen.at(showing / 2);
      if (seen <= merged.items.offsets[item]) {
        labels[size] = {showing / 2, code};
        merged.choices[size] = bits;
        merged.sources[size] = place;
        seen = ++size;
        continue;
      }
      Code& kept = labels[seen - 1].code;  // becomes the median of the two codes and the tie
      kept = std::clamp(n_grades, std::min(kept, code), std::max(kept, code));
      ++merged.n_swap_tests;
      merged.n_flips += is_flip(merged.choices[seen - 1] |= bits);
    }
    merged.items.offsets[item + 1] = size;
  }
  labels.resize(size);
  merged.choices.resize(size);
  merged.sources.resize(size);
  merged.has_ties = std::any_of(labels.begin(), labels.end(),
                                [=](Label label) { return label.code == n_grades; });
  return merged;
}

void close_tie_gap(Items& items, Code n_grades) {
  for (Label& label : items.entries) label.code -= label.code > n_grades;
}

std::pair<Buffer<Offset>, Buffer<Offset>> places_of_pairs(const Items& rankings) {
  size_t total = 0;
  for (size_t row = 0; row < rankings.size(); ++row) {
    total += rankings[row].size() * (rankings[row].size() - 1) / 2;
  }
  if (total > kMaxRankedPairs) {
    throw InputError("the rankings expand to " + std::to_string(total) +
                     " pairs, over the limit of 100,000,000; check that item names the prompt, or "
                     "read a sample of the prompts");
  }
  Buffer<Offset> left(total), right(total);
  size_t pair = 0;
  for (size_t row = 0; row < rankings.size(); ++row) {
    for (Offset b = rankings.offsets[row]; b < rankings.offsets[row + 1]; ++b) {
      for (Offset a = rankings.offsets[row]; a < b; ++a, ++pair) {
        left[pair] = a;
        right[pair] = b;
      }
    }
  }
  return {std::move(left), std::move(right)};
}

}  // namespace coincide
