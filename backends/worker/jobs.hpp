#pragma once

#include <functional>

#include "shared/server.hpp"
#include "worker/job_store.hpp"
#include "worker/thread_pool.hpp"

namespace sidestep::sample {

// Submit and poll, so that no browser is left spinning: POST /jobs answers at once with the job's
// address, and any instance that shares the store answers GET there.
class Jobs {
 public:
  Jobs(Server& server, ThreadPool& pool, JobStore& store);

 private:
  void submit(const RequestPtr& request);
  void poll(const RequestPtr& request, const std::string& id);
  // Runs `work` on the database's thread, and answers 503 if that cannot be done.
  void ask_store(const RequestPtr& request, const ThreadPool::Work& work);
  void upkeep();
  void start_runners(size_t waiting);

  ThreadPool& pool_;
  JobStore& store_;
  // A thread of its own, so that a poll never queues behind the work that it asks about.
  ThreadPool database_thread_;
  base::Owned<event, event_free> timer_;
  bool in_upkeep_ = false;
  size_t runners_ = 0;  // Tasks in `pool_` that each claim and run one job.
};

}  // namespace sidestep::sample
