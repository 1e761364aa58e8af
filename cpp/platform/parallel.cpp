#include "platform/parallel.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace coincide {
namespace {

constexpr std::chrono::milliseconds kPollPeriod{50};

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

}  // namespace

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

  Job job{task, n_tasks};
  std::mutex mutex;
  std::condition_variable finished;
  size_t n_finished = 0;
  std::vector<std::thread> workers;
  workers.reserve(n_threads - 1);
  try {
    while (workers.size() < n_threads - 1) {
      workers.emplace_back([&] {
        work_on(job);
        const std::lock_guard lock(mutex);
        ++n_finished;
        finished.notify_one();
      });
    }
  } catch (const std::exception&) {  // the threads that did start share the work
  }
  work_on(job);
  for (;;) {
    std::unique_lock lock(mutex);
    if (finished.wait_for(lock, kPollPeriod, [&] { return n_finished == workers.size(); })) break;
    lock.unlock();
    if (!job.failed) job.guard(checkpoint);
  }
  for (auto& worker : workers) worker.join();
  if (job.error) std::rethrow_exception(job.error);
}

}  // namespace coincide
