// Pairwise preferences. An item is a pair (former, latter) in a fixed order, whichever was shown
// first. With g grades, codes run from 0 (the former by most) through g (a tie) to 2 g.
#pragma once

#include "data/dataset.hpp"

namespace coincide {

// What a rater chose on screen. A label's `choices` hold one with the former shown first in bits
// 0 and 1, and one with the latter shown first in bits 2 and 3.
enum Choice : std::uint8_t { kNotShown, kFirst, kTie, kSecond };

inline Choice choice_in(std::uint8_t choices, unsigned order) {
  return static_cast<Choice>(choices >> 2 * order & 3);
}
inline bool is_swap_test(std::uint8_t choices) {
  return choice_in(choices, 0) != kNotShown && choice_in(choices, 1) != kNotShown;
}
inline bool is_flip(std::uint8_t choices) {
  return is_swap_test(choices) && choice_in(choices, 0) + choice_in(choices, 1) != kFirst + kSecond;
}

struct Preferences {
  Items items;
  Buffer<std::uint8_t> choices;  // by label
  Buffer<Offset> sources;        // by label, its place among the showings
  Count n_swap_tests = 0, n_flips = 0;
  bool has_ties = false;
};

// One label from a rater's showings of a pair, whose rater ids are 2 * rater + order. Two showings
// with the same winner give the weaker grade, and any others a tie.
Preferences merge_orders(const Items& showings, size_t n_raters, Code n_grades);

// Renumbers the codes above the tie, for a scale that has none.
void close_tie_gap(Items& items, Code n_grades);

// The places of every two labels of a row.
std::pair<Buffer<Offset>, Buffer<Offset>> places_of_pairs(const Items& rankings);

}  // namespace coincide
