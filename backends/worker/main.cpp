// The same server as ../blocking/main.cpp, cured: its event loop never computes.

#include <algorithm>

#include "base/cpus.hpp"
#include "shared/fibonacci.hpp"
#include "shared/sample.hpp"
#include "worker/demo_page.hpp"
#include "worker/export.hpp"
#include "worker/jobs.hpp"
#include "worker/thread_pool.hpp"

using namespace sidestep::sample;

namespace {

void offload(ThreadPool& pool, const RequestPtr& request) {
  const unsigned n = requested_n(*request);
  const auto ticket = pool.submit([request, n] {
    const uint64_t result = fibonacci(n);                       // On one of the pool's threads.
    return [=] { reply_with_fibonacci(*request, n, result); };  // Back on the loop.
  });
  if (!ticket) return request->reply_busy("Every thread is busy and the queue is full.");
  request->on_hang_up([&pool, request, ticket] {
    if (pool.cancel(*ticket)) request->reply_busy("Dropped, since the connection closed.");
  });
}

}  // namespace

int main(int argc, char** argv) {
  unsigned threads = std::max(1U, sidestep::base::usable_cpus() - 1);  // One is for the loop.
  unsigned queue = 64;
  std::string jobs_file;
  unsigned keep_jobs = 3600;
  bool demo = false;
  const Sample sample{
      .name = "sidestep-worker",
      .summary = "Hands its computing to a pool of threads.",
      .flags = {{"--threads", "Threads that compute", &threads},
                {"--queue", "Requests that may wait for a thread", &queue},
                {"--jobs", "The jobs' SQLite file; jobs.db in the state directory", &jobs_file},
                {"--keep-jobs", "Seconds for which a finished job is kept", &keep_jobs},
                {"--demo", "Serve the demo page as the home page", &demo}},
      .more_links = R"(<li><a href="export?rows=1000000">export</a> streams a million rows.
<li><form method="post" action="jobs"><button>Submit a job</button>
and <a href="jobs">poll it</a>.</form>)"};

  return run(sample, argc, argv, [&](Server& server) {
    ThreadPool pool(server.loop(), threads, queue);
    JobStore store(jobs_file, std::chrono::seconds(keep_jobs));
    Jobs jobs(server, pool, store);
    server.get("/blocker", [&](const RequestPtr& request) { offload(pool, request); });
    server.get("/export", export_rows);
    if (demo) serve_demo_page(server);
    server.run();
  });
}
