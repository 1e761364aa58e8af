#pragma once

#include <bit>

#include "platform/buffer.hpp"
#include "platform/compiler.hpp"
#include "platform/mix.hpp"
#include "platform/types.hpp"

namespace coincide {

// Numbers keys in order of first appearance, by open addressing.
class KeyTable {
 public:
  explicit KeyTable(size_t expected_keys) { rehash(std::bit_ceil(2 * expected_keys + 16)); }

  Code code_of(Key key) {
    size_t slot = home(key);
    for (; slots_[slot].code != kMissing; slot = (slot + 1) & mask_) {
      if (slots_[slot].key == key) [[likely]] {
        return slots_[slot].code;
      }
    }
    const auto code = static_cast<Code>(keys_.size());
    slots_[slot] = {key, code};
    keys_.push_back(key);
    if (keys_.size() > capacity_) rehash(4 * slots_.size());
    return code;
  }

  // Many keys at once, so that the waits for a large table overlap.
  void code_all(const Key* keys, size_t n, Code* out) {
    constexpr size_t kAhead = 16, kSmall = 1024;
    size_t i = 0;
    for (; keys_.size() > kSmall && i + kAhead < n; ++i) {
      prefetch(&slots_[home(keys[i + kAhead])]);
      out[i] = code_of(keys[i]);
    }
    for (; i < n; ++i) out[i] = code_of(keys[i]);
  }

  size_t size() const { return keys_.size(); }
  Buffer<Key> release() { return std::move(keys_); }

 private:
  struct Slot {
    Key key;
    Code code;
  };

  size_t home(Key key) const { return ((key ^ (key >> 29)) * kGoldenStep) >> shift_; }

  void rehash(size_t n_slots) {
    slots_.assign(n_slots, {0, kMissing});
    mask_ = n_slots - 1;
    shift_ = static_cast<size_t>(std::countl_zero(Key{mask_}));
    capacity_ = n_slots / 2;
    for (size_t code = 0; code < keys_.size(); ++code) {
      size_t slot = home(keys_[code]);
      while (slots_[slot].code != kMissing) slot = (slot + 1) & mask_;
      slots_[slot] = {keys_[code], static_cast<Code>(code)};
    }
  }

  Buffer<Slot> slots_;
  Buffer<Key> keys_;
  size_t mask_, shift_, capacity_;
};

}  // namespace coincide
