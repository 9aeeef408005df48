#include "worker/thread_pool.hpp"

#include <memory>

namespace sidestep::sample {
namespace {

void call_on_loop(event_base* loop, ThreadPool::Then then) {
  const auto call = [](evutil_socket_t, short, void* argument) {
    const std::unique_ptr<ThreadPool::Then> owned(static_cast<ThreadPool::Then*>(argument));
    (*owned)();
  };
  event_base_once(loop, -1, EV_TIMEOUT, call, new ThreadPool::Then(std::move(then)), nullptr);
}

}  // namespace

ThreadPool::ThreadPool(event_base* loop, unsigned threads, unsigned queue_size)
    : loop_(loop), queue_size_(queue_size) {
  while (threads_.size() < threads) {
    threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  }
}

std::optional<ThreadPool::Ticket> ThreadPool::submit(Work work) {
  const std::lock_guard lock(mutex_);
  // Work that an idle thread is about to take does not count as queued.
  if (running_ + queue_.size() >= size() + queue_size_) return std::nullopt;
  queue_.emplace(next_ticket_, std::move(work));
  changed_.notify_one();
  return next_ticket_++;
}

bool ThreadPool::cancel(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  return queue_.erase(ticket) > 0;
}

void ThreadPool::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !queue_.empty(); })) {
    const Work work = std::move(queue_.extract(queue_.begin()).mapped());
    ++running_;
    lock.unlock();
    Then then = work();
    lock.lock();
    --running_;
    call_on_loop(loop_, std::move(then));
  }
}

}  // namespace sidestep::sample
