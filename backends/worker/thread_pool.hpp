#pragma once

#include <event2/event.h>

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace sidestep::sample {

// A fixed number of threads behind a bounded queue. More threads than CPUs would finish nothing
// sooner, and a queue without a bound would only turn overload into ever longer waits.
class ThreadPool {
 public:
  using Then = std::function<void()>;  // Runs on the loop.
  using Work = std::function<Then()>;  // Runs on one of the threads.
  using Ticket = uint64_t;

  ThreadPool(event_base* loop, unsigned threads, unsigned queue_size);

  // Nothing if the queue is full.
  std::optional<Ticket> submit(Work work);
  // False if the work has already begun.
  bool cancel(Ticket ticket);
  size_t size() const { return threads_.size(); }

 private:
  void serve(const std::stop_token& stop);

  event_base* loop_;
  size_t queue_size_;
  std::mutex mutex_;  // Guards the three members after `changed_`.
  std::condition_variable_any changed_;
  std::map<Ticket, Work> queue_;  // Oldest first.
  Ticket next_ticket_ = 0;
  size_t running_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace sidestep::sample
