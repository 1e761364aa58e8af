#include "platform/parallel.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#if defined(__linux__)
#include <pthread.h>
#include <sched.h>
#endif

namespace coincide {
namespace {

constexpr std::chrono::milliseconds kPollPeriod{50};
constexpr std::chrono::microseconds kSpinPeriod{100};  // about what waking a thread costs

struct Cancelled {};

struct Job {
  const std::function<void(size_t)>& task;
  size_t n_tasks;
  std::atomic<size_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr error{};

  template <class Work>
  void guard(Work work) {
    try {
      work();
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }
};

std::atomic<size_t> thread_limit{1};
thread_local Job* current_job = nullptr;
thread_local InterruptScope* current_scope = nullptr;
thread_local WorkerScope* current_workers = nullptr;

void work_on(Job& job) {
  // A thread's exception state is allocated on first use, which aborts if memory has run out.
  [[maybe_unused]] volatile int in_flight = std::uncaught_exceptions();
  current_job = &job;
  job.guard([&] {
    for (size_t task; (task = job.next++) < job.n_tasks;) {
      checkpoint();
      job.task(task);
    }
  });
  current_job = nullptr;
}

// After an idle spell, Linux queues a new thread behind its parent for a millisecond or more.
// Barring that CPU for a moment moves it.
void send_elsewhere([[maybe_unused]] std::thread& worker) {
#if defined(__linux__)
  cpu_set_t allowed;
  const int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(here, &others);
  if (pthread_setaffinity_np(worker.native_handle(), sizeof others, &others) != 0) return;
  pthread_setaffinity_np(worker.native_handle(), sizeof allowed, &allowed);
#endif
}

}  // namespace

class WorkerScope::Team {
 public:
  ~Team() {
    stopping_ = true;
    announce();
    for (auto& worker : workers_) worker.join();
  }

  // A worker that wakes after the last task was taken holds nothing up.
  void run(Job& job, size_t n_threads) {
    job_ = &job;
    ++n_posted_;
    announce();
    try {
      while (workers_.size() + 1 < n_threads)
        send_elsewhere(workers_.emplace_back([this] { serve(); }));
    } catch (const std::exception&) {  // the threads that did start share the work
    }
    work_on(job);
    job_ = nullptr;
    while (!await([this] { return n_busy_ == 0; })) {
      if (!job.failed) job.guard(checkpoint);
    }
  }

 private:
  void serve() {
    for (size_t n_seen = 0; !stopping_;) {
      if (!await([&] { return n_posted_ != n_seen || stopping_; })) continue;
      n_seen = n_posted_;
      ++n_busy_;
      if (Job* job = job_) work_on(*job);
      if (--n_busy_ == 0) announce();
    }
  }

  // False if a poll period passes first.
  template <class Ready>
  bool await(Ready ready) {
    const auto give_up = std::chrono::steady_clock::now() + kSpinPeriod;
    while (std::chrono::steady_clock::now() < give_up) {  // a yield could lose a whole time slice
      if (ready()) return true;
    }
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, kPollPeriod, ready);
  }

  void announce() {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  }

  std::vector<std::thread> workers_;
  std::atomic<Job*> job_{nullptr};
  std::atomic<size_t> n_posted_{0}, n_busy_{0};
  std::atomic<bool> stopping_{false};
  std::mutex mutex_;
  std::condition_variable changed_;
};

WorkerScope::WorkerScope() : outer_(std::exchange(current_workers, this)) {}
WorkerScope::~WorkerScope() { current_workers = outer_; }

void set_num_threads(size_t n) { thread_limit = std::max<size_t>(n, 1); }
size_t num_threads() { return thread_limit; }

InterruptScope::InterruptScope(void (*poll)())
    : poll_(poll), outer_(std::exchange(current_scope, this)) {}
InterruptScope::~InterruptScope() { current_scope = outer_; }

void InterruptScope::poll_if_due() {
  const auto now = std::chrono::steady_clock::now();
  if (now < due_) return;
  const bool started = due_ != decltype(due_){};
  due_ = now + kPollPeriod;
  if (started) poll_();
}

void checkpoint() {
  if (current_job && current_job->failed) throw Cancelled{};
  if (current_scope) current_scope->poll_if_due();
}

void run_parallel(size_t n_tasks, const std::function<void(size_t)>& task) {
  const size_t n_threads = current_job ? 1 : std::min(n_tasks, num_threads());
  if (n_threads <= 1) {
    for (size_t i = 0; i < n_tasks; ++i) {
      checkpoint();
      task(i);
    }
    return;
  }

  WorkerScope own;
  auto& team = (own.outer_ ? own.outer_ : &own)->team_;
  if (!team) team = std::make_unique<WorkerScope::Team>();
  Job job{task, n_tasks};
  team->run(job, n_threads);
  if (job.error) std::rethrow_exception(job.error);
}

}  // namespace coincide
