#pragma once

#include <atomic>
#include <memory>

namespace coincide {

// A value made on first use. Racing threads may each make it and one wins: a lock could be left
// held in a forked child.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete value_.load(); }

  template <class Make>
  const T& get(Make make) const {
    T* known = value_.load();
    if (known) return *known;
    auto made = std::make_unique<T>(make());
    return value_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

 private:
  mutable std::atomic<T*> value_{nullptr};
};

}  // namespace coincide
