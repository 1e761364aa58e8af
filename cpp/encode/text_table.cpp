#include "encode/text_table.hpp"

#include <algorithm>
#include <bit>

namespace coincide {
namespace {

using Summary = TextTable::Summary;

constexpr size_t kExactSize = 16, kNullSize = ~size_t{0};
constexpr Code kFirstEntry = 2;  // after the entries for an empty slot and for a missing text
constexpr size_t kSmallTable = size_t{1} << 16;  // slots
constexpr size_t kBatch = 64;

// Two words that hold all of 4 to 16 bytes.
Summary from_words(const char* bytes, size_t n) {
  const auto pair = [bytes](size_t low, size_t high) {
    return word_at<std::uint32_t>(bytes + low) | word_at<std::uint32_t>(bytes + high) << 32;
  };
  const size_t step = n / 8 * 4;
  return {pair(0, step), pair(n - 4 - step, n - 4), n};
}

Key from_bytes(const char* bytes, size_t n) {  // 1 to 3 of them
  return word_at<std::uint8_t>(bytes) | word_at<std::uint8_t>(bytes + n / 2) << 8 |
         word_at<std::uint8_t>(bytes + n - 1) << 16;
}

inline Summary summary_of(std::string_view text) {
  const size_t n = text.size();
  if (n > kExactSize) return {hash_bytes(text.data(), n, 0xd6e8feb86659fd93), 0, n};
  if (n >= 4) return from_words(text.data(), n);
  return n ? Summary{from_bytes(text.data(), n), 0, n} : Summary{0, 0, text.data() ? 0 : kNullSize};
}

// The same where "no", "maybe" and gaps come at random. Zeros are read in place of a branch.
inline Summary summary_of_mixed(std::string_view text) {
  static constexpr char kZeros[4]{};
  const size_t n = text.size();
  if (n > kExactSize) return summary_of(text);
  const char* sources[] = {kZeros, text.data()};
  const Summary words = from_words(sources[n >= 4], n + (4 - n) * (n < 4));
  return {words.head | from_bytes(sources[n - 1 < 3], n + (n == 0) - (n - 1) * (n >= 4)),
          words.tail, n | kNullSize * (text.data() == nullptr)};
}

Key hash_of(const Summary& summary) {
  return (summary.head + summary.size) * kGoldenStep + summary.tail * 0xbf58476d1ce4e5b9;
}

}  // namespace

TextTable::TextTable() : strings_{{}, {0}} {
  strings_.bytes.reserve(256);  // never a null pointer
  strings_.offsets.reserve(32);
  entries_.reserve(32);
  entries_ = {{{0, 0, kNullSize - 1}, 0}, {summary_of({}), 0}};
  rehash(1024);
}

// Short batches let the loader's prefetches for the next one overlap with the work on this one.
template <class Cell>
void TextTable::find(const StringLoader& load, size_t begin, size_t n, Cell* codes) {
  std::string_view batch[kBatch];
  bool mixed = false;
  for (size_t done = 0; done < n; done += kBatch) {
    const size_t m = std::min(kBatch, n - done);
    load(begin + done, m, batch);
    if (done == 0) {
      const auto is_tiny = [](std::string_view text) { return text.size() < 4; };
      mixed = std::any_of(batch, batch + m, is_tiny) && !std::all_of(batch, batch + m, is_tiny);
    }
    if (mixed) {
      find_batch(batch, m, codes + done, [](auto text) { return summary_of_mixed(text); });
    } else {
      find_batch(batch, m, codes + done, [](auto text) { return summary_of(text); });
    }
  }
}

template void TextTable::find(const StringLoader&, size_t, size_t, Code*);
template void TextTable::find(const StringLoader&, size_t, size_t, std::uint8_t*);

template <class Cell, class Summarise>
void TextTable::find_batch(const std::string_view* batch, size_t n, Cell* codes,
                           Summarise summarise) {
  Summary summaries[kBatch];
  Code guesses[kBatch];  // the entry in each text's first slot
  const size_t shift = shift_;
  const Code* slots = slots_.data();
  const Entry* entries = entries_.data();
  const char* bytes = strings_.bytes.data();
  if (slots_.size() < kSmallTable) {
    for (size_t i = 0; i < n; ++i) {
      summaries[i] = summarise(batch[i]);
      guesses[i] = slots[hash_of(summaries[i]) >> shift];
    }
  } else {  // each step asks for the memory of the next
    const size_t n_long = batch[0].size() > kExactSize ? n : 0;
    for (size_t i = 0; i < n_long; ++i) prefetch_ends(batch[i].data(), batch[i].size());
    for (size_t i = 0; i < n; ++i) {
      summaries[i] = summarise(batch[i]);
      prefetch(slots + (guesses[i] = static_cast<Code>(hash_of(summaries[i]) >> shift)));
    }
    for (size_t i = 0; i < n; ++i) prefetch(entries + (guesses[i] = slots[guesses[i]]));
    for (size_t i = 0; i < n_long; ++i) {
      prefetch_ends(bytes + entries[guesses[i]].offset, batch[i].size());
    }
  }
  std::uint8_t missed[kBatch];
  size_t n_missed = 0;
  for (size_t i = 0; i < n; ++i) {
    codes[i] = static_cast<Cell>(guesses[i] - kFirstEntry);
    missed[n_missed] = static_cast<std::uint8_t>(i);
    n_missed += !entries[guesses[i]].holds(batch[i], summaries[i], bytes);
  }
  for (const size_t i : std::span(missed, n_missed)) {
    codes[i] = static_cast<Cell>(find_or_add(batch[i], summaries[i]));
  }
}

inline bool TextTable::Entry::holds(std::string_view text, const Summary& other,
                                    const char* bytes) const {
  const Key difference =
      (summary.head ^ other.head) | (summary.tail ^ other.tail) | (summary.size ^ other.size);
  if (text.size() <= kExactSize) return difference == 0;
  return difference == 0 && same_bytes(text.data(), bytes + offset, text.size());
}

Code TextTable::find_or_add(std::string_view text, const Summary& summary) {
  size_t slot = hash_of(summary) >> shift_;
  for (; slots_[slot]; slot = (slot + 1) & (slots_.size() - 1)) {
    if (entries_[slots_[slot]].holds(text, summary, strings_.bytes.data())) {
      return slots_[slot] - kFirstEntry;
    }
  }
  slots_[slot] = static_cast<Code>(entries_.size());
  const size_t used = strings_.bytes.size();
  entries_.push_back({summary, used});
  strings_.bytes.resize(used + text.size());
  std::memcpy(strings_.bytes.data() + used, text.data(), text.size());
  strings_.offsets.push_back(strings_.bytes.size());
  // A small table is kept sparse, so that nearly every text is in its first slot.
  const bool small = slots_.size() < kSmallTable;
  if (entries_.size() * (small ? 16 : 4) > slots_.size()) rehash(slots_.size() * (small ? 4 : 2));
  return static_cast<Code>(size() - 1);
}

void TextTable::rehash(size_t n_slots) {
  slots_.assign(n_slots, 0);
  shift_ = static_cast<size_t>(std::countl_zero(Key{n_slots - 1}));
  for (Code entry = 1; entry < entries_.size(); ++entry) {
    size_t slot = hash_of(entries_[entry].summary) >> shift_;
    while (slots_[slot]) slot = (slot + 1) & (n_slots - 1);
    slots_[slot] = entry;
  }
}

}  // namespace coincide
