#pragma once

#include <cstring>

#include "encode/strings.hpp"
#include "platform/compiler.hpp"
#include "platform/mix.hpp"

namespace coincide {

template <class Word>
Key word_at(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

inline bool same_bytes(const char* a, const char* b, size_t n) {  // n >= 8
  Key difference = word_at<Key>(a + n - 8) ^ word_at<Key>(b + n - 8);
  for (size_t i = 0; i + 8 < n; i += 8) difference |= word_at<Key>(a + i) ^ word_at<Key>(b + i);
  return difference == 0;
}

inline void prefetch_ends(const char* bytes, size_t n) {
  prefetch(bytes);
  prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(bytes) + n - 1));
}

inline Key hash_bytes(const char* bytes, size_t n, Key seed) {  // n >= 8
  Key hash = seed + n * kGoldenStep;
  const auto absorb = [&](size_t first, size_t second) {
    const Key a = word_at<Key>(bytes + first) ^ hash, b = word_at<Key>(bytes + second) ^ seed;
    hash = (a * b) ^ high_product(a, b);
  };
  for (size_t i = 0; i + 16 < n; i += 16) absorb(i, i + 8);
  absorb(std::max<size_t>(n, 16) - 16, n - 8);
  return hash;
}

// Numbers strings in order of first appearance, by open addressing. It compares them with its own
// copies, so it needs one pass and trusts no hash.
class TextTable {
 public:
  // All of a string of up to 16 bytes, and the hash of a longer one.
  struct Summary {
    Key head, tail;
    size_t size;
  };

  TextTable();

  // Writes the codes of strings [begin, begin + n), with all bits set for a missing one.
  template <class Cell>  // Code or a byte
  void find(const StringLoader& load, size_t begin, size_t n, Cell* codes);

  size_t size() const { return strings_.size(); }
  Strings release() { return std::move(strings_); }

 private:
  struct Entry {
    Summary summary;
    size_t offset;  // of its bytes

    bool holds(std::string_view text, const Summary& other, const char* bytes) const;
  };

  template <class Cell, class Summarise>
  void find_batch(const std::string_view* batch, size_t n, Cell* codes, Summarise summarise);
  Code find_or_add(std::string_view text, const Summary& summary);
  void rehash(size_t n_slots);

  Buffer<Code> slots_;  // places among the entries
  Buffer<Entry> entries_;
  Strings strings_;
  size_t shift_;
};

}  // namespace coincide
