#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>

#include "platform/types.hpp"

namespace coincide {

void set_num_threads(size_t n);
size_t num_threads();

// Runs task(0) ... task(n_tasks - 1) in any order, and rethrows the first exception. A call from
// inside a task is serial.
void run_parallel(size_t n_tasks, const std::function<void(size_t)>& task);

// While it lives, this thread's calls of run_parallel share their workers, since starting one takes
// as long as a short pass. None outlives it, so a fork between two calls of the core finds none.
class WorkerScope {
 public:
  WorkerScope();
  ~WorkerScope();

 private:
  friend void run_parallel(size_t, const std::function<void(size_t)>&);
  class Team;
  std::unique_ptr<Team> team_;
  WorkerScope* outer_;
};

// Throws if the user interrupted or another task failed. Long tasks call it now and then.
void checkpoint();

// While it lives, checkpoints on this thread call `poll`, which throws to interrupt the work.
class InterruptScope {
 public:
  explicit InterruptScope(void (*poll)());
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  void poll_if_due();

 private:
  void (*poll_)();
  InterruptScope* outer_;
  std::chrono::steady_clock::time_point due_{};
};

// Consecutive ranges of nearly equal size that cover [0, size).
struct Split {
  size_t size, n_parts;

  // Independent of the thread count, so floating-point sums over the parts are reproducible.
  static Split fixed(size_t size, size_t grain, size_t max_parts = 1024) {
    return {size, std::clamp<size_t>(size / grain, 1, std::max<size_t>(max_parts, 1))};
  }
  // For exact work that keeps a table per part.
  static Split per_thread(size_t size, size_t grain) { return fixed(size, grain, num_threads()); }

  size_t begin(size_t part) const { return size * part / n_parts; }

  template <class Body>  // body(part, begin, end)
  void run(Body&& body) const {
    if (n_parts == 1) return void(body(size_t{0}, size_t{0}, size));
    run_parallel(n_parts, [&](size_t part) { body(part, begin(part), begin(part + 1)); });
  }
};

// Elements worth a thread, for work of about one and about fifty nanoseconds an element.
inline constexpr size_t kLightGrain = size_t{1} << 16;
inline constexpr size_t kHeavyGrain = size_t{1} << 12;

// Parts for work that treats each bucket alone, so that no result depends on the split. There are
// few, since each keeps its own scratch space, but enough to balance buckets of unequal size.
inline Split split_buckets(size_t n_buckets, size_t n_entries) {
  return Split::fixed(n_buckets, 1, std::min(8 * num_threads(), n_entries / kHeavyGrain));
}

template <class Body>  // body(begin, end)
void parallel_for(size_t size, size_t grain, Body&& body) {
  Split::fixed(size, grain).run([&](size_t, size_t begin, size_t end) { body(begin, end); });
}

// Scratch arrays of this many elements stay in the first-level cache.
inline constexpr size_t kBlock = 1024;

template <class Body>  // body(begin, n), with n <= kBlock
void for_blocks(size_t begin, size_t end, Body&& body) {
  for (size_t done = 1; begin < end; begin += kBlock, ++done) {
    body(begin, std::min(kBlock, end - begin));
    if (done % 256 == 0) checkpoint();
  }
}

}  // namespace coincide
