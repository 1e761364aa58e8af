// Three ways to pack a whole row into one key, so that counting rows is counting integers.
// A row that does not fit has kNoKey, and an empty one 0. bound(key) is the most entries that
// unpack(key, out) writes. A label adds unit(code), shifted by rater_shift() times its rater.
#pragma once

#include <bit>

#include "data/rows.hpp"

namespace coincide {

inline constexpr Key kNoKey = ~Key{0};

// A counter for each category: few categories, any number of raters.
struct CounterKeys {
  using Entry = LabelCount;
  unsigned bits;

  explicit CounterKeys(size_t n_categories)
      : bits(static_cast<unsigned>(64 / std::max<size_t>(n_categories, 2))) {}
  Count capacity() const { return (Count{1} << bits) - 1; }
  bool holds(Count n_labels) const { return n_labels <= capacity(); }
  Key unit(Code code) const { return Key{1} << bits * code; }
  static unsigned rater_shift() { return 0; }

  template <class Source>
  Key pack(std::span<const Source> row) const {
    Key key = 0;
    for (const Source& entry : row) key += count_of(entry) * unit(entry.code);
    return holds(n_labels_in(row)) ? key : kNoKey;
  }
  size_t bound(Key key) const { return static_cast<size_t>(std::popcount(key)); }
  Entry* unpack(Key key, Entry* out) const {
    for (Code code = 0; key; ++code, key >>= bits) {
      if (key & capacity()) *out++ = {code, key & capacity()};
    }
    return out;
  }
};

// The labels in ascending order: many categories, few raters. Keys sort as profiles do.
// They are packed many rows at a time, by the sorted_keys kernel.
struct SortedKeys {
  using Entry = LabelCount;
  unsigned bits;
  Count slots;

  explicit SortedKeys(size_t n_categories)
      : bits(static_cast<unsigned>(std::bit_width(n_categories + 1))), slots(64 / bits) {}
  Count capacity() const { return slots; }

  size_t bound(Key key) const { return (63 - std::countr_zero(key)) / bits + 1; }
  Entry* unpack(Key key, Entry* out) const {
    Key previous = 0;
    for (Count count = 0; key; key <<= bits) {
      const Key field = key >> (64 - bits);
      const bool is_new = field != previous;
      out += is_new;
      count = (count & (Count{is_new} - 1)) + 1;
      out[-1] = {static_cast<Code>(field - 1), count};
      previous = field;
    }
    return out;
  }
};

// A field for each rater: few raters, and who said what is kept.
struct RaterKeys {
  using Entry = Label;
  unsigned bits;
  size_t n_raters;

  RaterKeys(size_t n_categories, size_t raters)
      : bits(static_cast<unsigned>(std::bit_width(n_categories))), n_raters(raters) {}
  bool holds(size_t raters) const { return bits * raters < 64; }
  Key unit(Code code) const { return code + 1; }
  unsigned rater_shift() const { return bits; }

  Key pack(std::span<const Label> row) const {
    if (!holds(n_raters)) return row.empty() ? 0 : kNoKey;
    Key key = 0;
    for (const Label& label : row) key |= unit(label.code) << bits * label.rater;
    return key;
  }
  size_t bound(Key) const { return n_raters; }
  Entry* unpack(Key key, Entry* out) const {
    for (RaterId rater = 0; key; ++rater, key >>= bits) {
      if (const auto field = static_cast<Code>(key & ((Key{1} << bits) - 1))) {
        *out++ = {rater, field - 1};
      }
    }
    return out;
  }
};

}  // namespace coincide
