// Few distinct strings go through one table a thread. Among many, a string of up to 7 bytes, or up
// to 7 after a prefix that the column's strings share, is its own key. Any other is keyed by its
// hash, and its rows are then compared with their code's string, so a collision costs a second try
// and never a wrong answer.
#include "encode/strings.hpp"

#include <atomic>
#include <numeric>
#include <string>

#include "encode/codes.hpp"
#include "encode/many_keys.hpp"
#include "encode/text_table.hpp"
#include "platform/parallel.hpp"

namespace coincide {
namespace {

constexpr Key kNullKey = Key{8} << 56;
constexpr Key kPrefixedBit = Key{1} << 62;
constexpr Key kHashedBit = Key{1} << 63;

constexpr size_t kFewStrings = size_t{1} << 15;

// Gives up once there are more than `limit` strings, or sooner if they keep coming.
template <class Cell>
std::optional<Encoded<Cell>> with_few_strings(size_t size, const StringLoader& load, size_t limit) {
  check_size(size);
  const Split split = Split::per_thread(size, kLightGrain / 2);
  Buffer<Cell> codes(size);
  std::vector<std::optional<TextTable>> tables(split.n_parts);
  std::atomic<bool> too_many{false};
  split.run([&](size_t part, size_t begin, size_t end) {
    TextTable table;
    for_blocks(begin, end, [&](size_t first, size_t n) {
      if (too_many.load(std::memory_order_relaxed)) return;
      const size_t known = table.size();
      table.find(load, first, n, &codes[first]);
      const bool mostly_new = table.size() - known > kBlock / 3;
      if (table.size() > (mostly_new ? std::min(limit, kFewStrings) : limit)) too_many = true;
    });
    tables[part] = std::move(table);
  });
  if (too_many) return std::nullopt;

  for (size_t part = 1; part < split.n_parts; ++part) {
    const Strings own = tables[part]->release();
    Buffer<Code> map(own.size() + 1, kMissing);  // a missing string first
    tables[0]->find(stored_strings(own), 0, own.size(), map.data() + 1);
    if (tables[0]->size() > std::numeric_limits<Cell>::max()) return std::nullopt;
    Cell* cells = codes.data() + split.begin(part);
    parallel_for(split.begin(part + 1) - split.begin(part), 4 * kLightGrain,
                 [cells, to = map.data()](size_t begin, size_t end) {
                   for (Cell& cell : std::span(cells + begin, cells + end)) {
                     cell = static_cast<Cell>(to[static_cast<Cell>(cell + 1)]);
                   }
                 });
  }
  return Encoded<Cell>{std::move(codes), tables[0]->release()};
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
    return hash_bytes(bytes, n, seed) | kHashedBit;
  }
  if (n >= 4) {
    return Key{n} << 56 | word_at<std::uint32_t>(bytes) |
           word_at<std::uint32_t>(bytes + n - 4) << 8 * (n - 4);
  }
  if (n == 0) return bytes ? 0 : kNullKey;
  return Key{n} << 56 | word_at<std::uint8_t>(bytes) | word_at<std::uint8_t>(bytes + n / 2) << 8 |
         word_at<std::uint8_t>(bytes + n - 1) << 16;
}

// The strings on their first rows. A missing one loses its code.
EncodedStrings gather(const StringLoader& load, Appearances found) {
  Buffer<std::string_view> views(found.first_rows.size());
  parallel_for(views.size(), 2 * kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) load(found.first_rows[i], 1, &views[i]);
  });
  const auto null = std::find_if(views.begin(), views.end(), [](auto v) { return !v.data(); });
  if (null != views.end()) {
    Buffer<Code> map(views.size());
    const auto gap = map.begin() + (null - views.begin());
    std::iota(map.begin(), gap, Code{0});
    *gap = kMissing;
    std::iota(gap + 1, map.end(), static_cast<Code>(gap - map.begin()));
    remap(found.codes, map, found.codes.data());
    views.erase(null);
  }
  return {std::move(found.codes), copy_strings(views)};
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
        prefetch_ends(ahead.data(), ahead.size());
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
  if (auto encoded = with_few_strings<Code>(size, load, 8 * kFewStrings))
    return std::move(*encoded);
  const Prefix prefix(size, load);
  for (Key attempt = 1; attempt <= 4; ++attempt) {
    std::atomic<bool> hashed{false};
    const KeyLoader keys = [&, seed = mix(attempt)](size_t begin, size_t n, Key* out) {
      std::string_view views[kBlock];
      load(begin, n, views);
      Key all_bits = 0;
      for (size_t i = 0; i < n; ++i) all_bits |= out[i] = key_of(views[i], prefix, seed);
      if (all_bits & kHashedBit) hashed.store(true, std::memory_order_relaxed);
    };
    EncodedStrings encoded = gather(load, number_by_appearance(size, keys));
    if (!hashed || (encoded.values.size() && matches_every_row(load, encoded))) return encoded;
  }
  throw InputError("a text column kept changing while it was read; pass a copy of it");
}

std::optional<Encoded<std::uint8_t>> encode_strings_as_bytes(size_t size,
                                                             const StringLoader& load) {
  return with_few_strings<std::uint8_t>(size, load, kMissingByte);
}

StringLoader stored_strings(const Strings& strings) {
  return [&strings](size_t begin, size_t n, std::string_view* out) {
    for (size_t i = 0; i < n; ++i) out[i] = strings[begin + i];
  };
}

StringLoader fixed_width_strings(const char* data, size_t width, std::ptrdiff_t stride) {
  return [=](size_t begin, size_t n, std::string_view* out) {
    for (size_t i = 0; i < n; ++i)
      out[i] = {data + static_cast<std::ptrdiff_t>(begin + i) * stride, width};
  };
}

}  // namespace coincide
