#include "encode/many_keys.hpp"

#include <numeric>

#include "encode/codes.hpp"
#include "encode/key_table.hpp"
#include "platform/compiler.hpp"
#include "platform/parallel.hpp"

namespace coincide {
namespace {

constexpr size_t kCachedRows = size_t{1} << 15;
constexpr Key kFirstOfItsKey = Key{1} << 32;

// Each stretch of rows is sorted by hash into buckets, within the cache and with each key loaded
// once. A bucket then has a run in every stretch, and a table of its own that also fits the cache.
class Buckets {
 public:
  Buckets(size_t size, const KeyLoader& load)
      : n_buckets_(std::min<size_t>(std::bit_ceil(size / kCachedRows + 1), 4096)),
        stretches_(Split::fixed(size, std::max(kCachedRows, 128 * n_buckets_), size)),
        places_(size),
        cells_(size),
        starts_(stretches_.n_parts * n_buckets_ + 1),
        first_code_(n_buckets_ + 1) {
    starts_.back() = static_cast<Offset>(size);
    Split::per_thread(stretches_.n_parts, 1).run([&](size_t, size_t stretch, size_t end) {
      Buffer<Key> keys(size / stretches_.n_parts + 1);
      for (; stretch < end; ++stretch) scatter(stretch, load, keys.data());
    });
  }

  const Split& stretches() const { return stretches_; }
  size_t n_buckets() const { return n_buckets_; }

  // Replaces each key by its code in its bucket, and returns the number of distinct keys.
  template <class Keep>  // keep(bucket, table)
  size_t number(Keep keep) {
    run_parallel(n_buckets_, [&](size_t bucket) {
      KeyTable table(std::min(cells_.size() / n_buckets_, kCachedRows / 2 - 8));
      for (size_t stretch = 0; stretch < stretches_.n_parts; ++stretch) {
        const auto ahead = run(std::min(stretch + 2, stretches_.n_parts - 1), bucket);
        for (size_t i = 0; i < std::min<size_t>(ahead.size(), 256); i += 8) prefetch(&ahead[i]);
        for (Key& cell : run(stretch, bucket)) {
          const size_t known = table.size();
          const Code code = table.code_of(cell);
          cell = code + kFirstOfItsKey * (code == known);
        }
      }
      first_code_[bucket + 1] = static_cast<Code>(table.size());
      keep(bucket, table);
    });
    std::partial_sum(first_code_.begin(), first_code_.end(), first_code_.begin());
    return first_code_.back();
  }

  // Brings the codes, now counted across the buckets, back to their rows.
  template <class Visit>  // visit(stretch) gives a function of (row, whether its key is new)
  Buffer<Code> collect(Visit visit) {
    stretches_.run([&](size_t stretch, size_t begin, size_t end) {
      for (size_t bucket = 0; bucket < n_buckets_; ++bucket) {
        for (Key& cell : run(stretch, bucket)) cell += first_code_[bucket];
      }
      auto on_row = visit(stretch);
      for (size_t row = begin; row < end; ++row) {
        const Key cell = cells_[places_[row]];
        places_[row] = static_cast<Code>(cell);
        on_row(row, cell >= kFirstOfItsKey);
      }
    });
    cells_ = Buffer<Key>();
    return std::move(places_);
  }

 private:
  std::span<Key> run(size_t stretch, size_t bucket) {
    const Offset* start = &starts_[stretch * n_buckets_ + bucket];
    return {cells_.data() + start[0], cells_.data() + start[1]};
  }

  void scatter(size_t stretch, const KeyLoader& load, Key* keys) {
    checkpoint();
    const size_t begin = stretches_.begin(stretch), end = stretches_.begin(stretch + 1);
    const Key mask = n_buckets_ - 1;
    Offset* places = places_.data() + begin;
    std::vector<Offset> cursors(n_buckets_);
    for_blocks(0, end - begin, [&](size_t first, size_t n) {
      load(begin + first, n, keys + first);
      for (size_t i = first; i < first + n; ++i) {
        ++cursors[places[i] = static_cast<Offset>(mix(keys[i]) & mask)];
      }
    });
    std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(),
                        static_cast<Offset>(begin));
    std::copy(cursors.begin(), cursors.end(), &starts_[stretch * n_buckets_]);
    Key* cells = cells_.data();
    for (size_t i = 0; i < end - begin; ++i) cells[places[i] = cursors[places[i]]++] = keys[i];
  }

  size_t n_buckets_;
  Split stretches_;
  Buffer<Offset> places_;  // of each row among the cells
  Buffer<Key> cells_;
  Buffer<Offset> starts_;  // of each run
  std::vector<Code> first_code_;
};

}  // namespace

Factors factorize_many(size_t size, const KeyLoader& load) {
  Buckets buckets(size, load);
  std::vector<Buffer<Key>> dictionaries(buckets.n_buckets());
  const size_t n_keys = buckets.number(
      [&](size_t bucket, KeyTable& table) { dictionaries[bucket] = table.release(); });
  Factors factors{buckets.collect([](size_t) { return [](size_t, bool) {}; }), {}};
  factors.keys.reserve(n_keys);
  for (const auto& keys : dictionaries) {
    factors.keys.insert(factors.keys.end(), keys.begin(), keys.end());
  }
  return factors;
}

Appearances number_by_appearance(size_t size, const KeyLoader& load) {
  Buckets buckets(size, load);
  const size_t n_keys = buckets.number([](size_t, KeyTable&) {});
  const Split stretches = buckets.stretches();
  // One bit a row, set where a key is new. Each stretch starts a word.
  const size_t n_words = size / stretches.n_parts / 64 + 1;
  Buffer<std::uint64_t> marks(stretches.n_parts * n_words, 0);
  Appearances found;
  found.codes = buckets.collect([&](size_t stretch) {
    return [words = &marks[stretch * n_words], begin = stretches.begin(stretch)](size_t row,
                                                                                 bool is_new) {
      words[(row - begin) / 64] |= std::uint64_t{is_new} << (row - begin) % 64;
    };
  });

  std::vector<Code> before(stretches.n_parts + 1);
  for (size_t stretch = 0; stretch < stretches.n_parts; ++stretch) {
    before[stretch + 1] = before[stretch];
    for (const auto word : std::span(marks).subspan(stretch * n_words, n_words)) {
      before[stretch + 1] += static_cast<Code>(std::popcount(word));
    }
  }
  found.first_rows.resize(n_keys);
  Buffer<Code> map(n_keys);
  stretches.run([&](size_t stretch, size_t row, size_t) {
    Code next = before[stretch];
    for (auto word : std::span(marks).subspan(stretch * n_words, n_words)) {
      for (; word; word &= word - 1, ++next) {
        found.first_rows[next] = static_cast<Offset>(row) + std::countr_zero(word);
        map[found.codes[found.first_rows[next]]] = next;
      }
      row += 64;
    }
  });
  remap(found.codes, map, found.codes.data());
  return found;
}

}  // namespace coincide
