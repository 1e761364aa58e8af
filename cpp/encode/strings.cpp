// A string of up to 7 bytes, or up to 7 after a prefix that the column's strings share, is its own
// key. Any other is keyed by its hash, and its rows are then compared with their code's string, so
// a collision costs a second try and never a wrong answer.
#include "encode/strings.hpp"

#include <atomic>
#include <cstring>
#include <string>

#include "encode/codes.hpp"
#include "encode/factorize.hpp"
#include "encode/sort.hpp"
#include "platform/compiler.hpp"
#include "platform/mix.hpp"
#include "platform/parallel.hpp"

namespace coincide {
namespace {

constexpr Key kNullKey = Key{8} << 56;
constexpr Key kPrefixedBit = Key{1} << 62;
constexpr Key kHashedBit = Key{1} << 63;

template <class Word>
Key word_at(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

bool same_bytes(const char* a, const char* b, size_t n) {  // n >= 8
  Key difference = word_at<Key>(a + n - 8) ^ word_at<Key>(b + n - 8);
  for (size_t i = 0; i + 8 < n; i += 8) difference |= word_at<Key>(a + i) ^ word_at<Key>(b + i);
  return difference == 0;
}

// What a sample of the column starts with, such as "worker_".
class Prefix {
 public:
  Prefix(size_t size, const StringLoader& load) {
    const size_t n_samples = std::min<size_t>(size / 16, 64);
    for (size_t sample = 0, n_long = 0; sample < n_samples; ++sample) {
      std::string_view text;
      load(size * sample / n_samples, 1, &text);
      if (text.size() < 8) continue;
      if (n_long++ == 0) bytes_ = text;
      bytes_.erase(std::mismatch(bytes_.begin(), bytes_.end(), text.begin(), text.end()).first,
                   bytes_.end());
      longest_ = std::max(longest_, text.size());
    }
    // No longer than it must be: the rest of the column may share less than the sample.
    length_ = std::min(bytes_.size(), longest_ - std::min<size_t>(longest_, 6));
    bytes_.resize(length_);
    bytes_.resize(length_ + 8);
    head_mask_ = length_ >= 8 ? ~Key{0} : (Key{1} << 8 * length_) - 1;
  }

  // For a string of 8 bytes or more.
  bool makes_exact(std::string_view text) const {
    if (text.size() - length_ > 7) return false;
    if (length_ > 8) return same_bytes(text.data(), bytes_.data(), length_);
    return (word_at<Key>(text.data()) & head_mask_) == word_at<Key>(bytes_.data());
  }

  Key exact_key(std::string_view text) const {
    const Key last_seven = word_at<Key>(text.data() + text.size() - 8) >> 8;
    return kPrefixedBit | Key{text.size() - length_} << 56 | last_seven;
  }

 private:
  std::string bytes_;
  size_t length_, longest_ = 0;
  Key head_mask_;
};

Key key_of(std::string_view text, const Prefix& prefix, Key seed) {
  const char* bytes = text.data();
  const size_t n = text.size();
  if (n >= 8) {
    if (prefix.makes_exact(text)) return prefix.exact_key(text);
    Key hash = seed + n * kGoldenStep;
    const auto absorb = [&hash](Key word) {
      constexpr Key kOdd = 0xd6e8feb86659fd93;
      hash = ((hash ^ word) * kOdd) ^ high_product(hash ^ word, kOdd);
    };
    for (size_t i = 0; i + 8 < n; i += 8) absorb(word_at<Key>(bytes + i));
    absorb(word_at<Key>(bytes + n - 8));
    return hash | kHashedBit;
  }
  if (n >= 4) {
    return Key{n} << 56 | word_at<std::uint32_t>(bytes) |
           word_at<std::uint32_t>(bytes + n - 4) << 8 * (n - 4);
  }
  if (n == 0) return bytes ? 0 : kNullKey;
  return Key{n} << 56 | word_at<std::uint8_t>(bytes) | word_at<std::uint8_t>(bytes + n / 2) << 8 |
         word_at<std::uint8_t>(bytes + n - 1) << 16;
}

// Renumbers the codes by first appearance, and returns the rows of those appearances.
Buffer<Offset> renumber(Factors& factors) {
  constexpr Code kUnseen = kMissing - 1;
  Buffer<Code> map(factors.keys.size());
  size_t n_values = 0;
  for (size_t code = 0; code < map.size(); ++code) {
    map[code] = factors.keys[code] == kNullKey ? kMissing : kUnseen;
    n_values += map[code] == kUnseen;
  }
  factors.keys = Buffer<Key>();
  Buffer<Offset> rows(n_values);
  Code* codes = factors.codes.data();
  const size_t size = factors.codes.size();
  size_t row = 0;
  for (Code next = 0; next < n_values; ++row) {
    prefetch(&map[codes[std::min(row + 32, size - 1)]]);
    Code& known = map[codes[row]];
    const Code is_new = known == kUnseen;
    rows[next] = static_cast<Offset>(row);
    codes[row] = known ^= (known ^ next) & (Code{0} - is_new);
    next += is_new;
  }
  remap({codes + row, size - row}, map, codes + row);
  return rows;
}

Strings gather(const StringLoader& load, std::span<const Offset> rows) {
  Buffer<std::string_view> views(rows.size());
  parallel_for(rows.size(), 2 * kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) load(rows[i], 1, &views[i]);
  });
  Strings strings{{}, Buffer<size_t>(rows.size() + 1)};
  size_t total = strings.offsets[0] = 0;
  for (size_t i = 0; i < rows.size(); ++i) strings.offsets[i + 1] = total += views[i].size();
  strings.bytes.resize(total + 1);  // never a null pointer
  parallel_for(rows.size(), 2 * kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      std::copy_n(views[i].data(), views[i].size(), &strings.bytes[strings.offsets[i]]);
    }
  });
  return strings;
}

bool matches_every_row(const StringLoader& load, const EncodedStrings& encoded) {
  std::atomic<bool> matches{true};
  const auto last = static_cast<Code>(encoded.values.size() - 1);
  parallel_for(encoded.codes.size(), kLightGrain / 2, [&](size_t begin, size_t end) {
    std::string_view rows[kBlock], values[kBlock];
    for_blocks(begin, end, [&](size_t first, size_t n) {
      load(first, n, rows);
      const Code* codes = encoded.codes.data() + first;
      for (size_t i = 0; i < n; ++i) values[i] = encoded.values[std::min(codes[i], last)];
      for (size_t i = 0; i < n; ++i) {
        const std::string_view ahead = values[std::min(i + 32, n - 1)];
        prefetch(ahead.data());
        prefetch(ahead.data() + ahead.size());
        const size_t length = rows[i].size();
        if (length >= 8 &&
            (length != values[i].size() || !same_bytes(rows[i].data(), values[i].data(), length))) {
          matches = false;
        }
      }
    });
  });
  return matches;
}

}  // namespace

EncodedStrings encode_strings(size_t size, const StringLoader& load) {
  const Prefix prefix(size, load);
  for (Key attempt = 1; attempt <= 4; ++attempt) {
    const KeyLoader keys = [&, seed = mix(attempt)](size_t begin, size_t n, Key* out) {
      std::string_view views[kBlock];
      load(begin, n, views);
      for (size_t i = 0; i < n; ++i) out[i] = key_of(views[i], prefix, seed);
    };
    Factors factors = factorize(size, keys, KeyOrder::any);
    const bool hashed = std::any_of(factors.keys.begin(), factors.keys.end(),
                                    [](Key key) { return key & kHashedBit; });
    Strings values = gather(load, renumber(factors));
    EncodedStrings encoded{std::move(factors.codes), std::move(values)};
    if (!hashed || matches_every_row(load, encoded)) return encoded;
  }
  throw InputError("a text column kept changing while it was read; pass a copy of it");
}

Buffer<Offset> sorted_order(const Strings& strings) {
  Buffer<KeyedIndex> pairs(strings.size());
  size_t shared = pairs.empty() ? 0 : strings[0].size();
  for (size_t i = 1; i < pairs.size(); ++i) {
    const std::string_view a = strings[0].substr(0, shared), b = strings[i];
    shared = static_cast<size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first -
                                 a.begin());
  }
  for (Offset i = 0; i < pairs.size(); ++i) {
    const std::string_view head = strings[i].substr(shared, 8);
    pairs[i] = {0, i};
    for (size_t k = 0; k < head.size(); ++k)
      pairs[i].key |= word_at<std::uint8_t>(&head[k]) << (56 - 8 * k);
  }
  sort_by_key(pairs);
  Buffer<Offset> order(pairs.size());
  for (size_t begin = 0, end = 0; begin < pairs.size(); begin = end) {
    for (; end < pairs.size() && pairs[end].key == pairs[begin].key; ++end)
      order[end] = pairs[end].index;
    std::sort(order.data() + begin, order.data() + end,
              [&](Offset a, Offset b) { return strings[a] < strings[b]; });
  }
  return order;
}

StringLoader padded_strings(const char* data, size_t width, size_t char_size) {
  return [=](size_t begin, size_t n, std::string_view* out) {
    for (size_t i = 0; i < n; ++i) {
      const char* cell = data + (begin + i) * width;
      size_t length = width;
      while (length >= 4 && !word_at<std::uint32_t>(cell + length - 4)) length -= 4;
      while (char_size == 1 && length && !cell[length - 1]) --length;
      out[i] = {cell, length};
    }
  };
}

}  // namespace coincide
