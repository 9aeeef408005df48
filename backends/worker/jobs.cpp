#include "worker/jobs.hpp"

#include "base/log.hpp"
#include "shared/fibonacci.hpp"

namespace sidestep::sample {
namespace {

void reply_with_job(Request& request, int status, const Job& job) {
  auto json = fmt::format(R"({{"id":"{}","n":{},"state":"{}")", job.id, job.n, job.state);
  if (job.state == "done") json += R"(,"result":)" + job.result;
  if (job.state == "failed") json += R"(,"error":"every instance that ran it died")";
  request.reply(status, "application/json", json + "}\n");
}

// `work`, except that a database error is logged and leads to `otherwise`.
ThreadPool::Work or_else(const ThreadPool::Work& work, const ThreadPool::Then& otherwise) {
  return [=] {
    try {
      return work();
    } catch (const std::exception& error) {
      base::log_line(error.what());
      return otherwise;
    }
  };
}

}  // namespace

Jobs::Jobs(Server& server, ThreadPool& pool, JobStore& store)
    : pool_(pool), store_(store), database_thread_(server.loop(), 1, 1000) {
  server.post("/jobs", [this](const RequestPtr& request) { submit(request); });
  server.get("/jobs", [this](const RequestPtr& request) {
    poll(request, std::string(request->cookie("sidestep_job")));
  });
  server.get("/jobs/*", [this](const RequestPtr& request) {
    poll(request, std::string(request->path().substr(std::size("/jobs"))));
  });

  const auto tick = [](evutil_socket_t, short, void* self) { static_cast<Jobs*>(self)->upkeep(); };
  timer_.reset(event_new(server.loop(), -1, EV_PERSIST, tick, this));
  const timeval interval{.tv_usec = 500'000};
  event_add(timer_.get(), &interval);
}

void Jobs::submit(const RequestPtr& request) {
  ask_store(request, [this, request, n = requested_n(*request)] {
    return [this, request, job = store_.add(n)] {
      if (!job) return request->reply_busy("Too many jobs are waiting.");
      request->add_header("Location", "/jobs/" + job->id);
      request->add_header("Set-Cookie",
                          "sidestep_job=" + job->id + "; Path=/; HttpOnly; SameSite=Lax");
      reply_with_job(*request, 202, *job);
      start_runners(1);
    };
  });
}

void Jobs::poll(const RequestPtr& request, const std::string& id) {
  ask_store(request, [this, request, id] {
    return [request, job = store_.find(id)] {
      if (job) return reply_with_job(*request, 200, *job);
      request->reply(404, "application/json", "{\"error\":\"no such job, or it has expired\"}\n");
    };
  });
}

void Jobs::ask_store(const RequestPtr& request, const ThreadPool::Work& work) {
  const auto refuse = [request] { request->reply_busy("The job store is not available."); };
  if (!database_thread_.submit(or_else(work, refuse))) refuse();
}

void Jobs::upkeep() {
  if (in_upkeep_) return;
  const auto work = [this] {
    return [this, waiting = store_.upkeep()] {
      in_upkeep_ = false;
      start_runners(waiting);
    };
  };
  in_upkeep_ = database_thread_.submit(or_else(work, [this] { in_upkeep_ = false; })).has_value();
}

// A job is claimed only once a thread is free for it, so until then any instance may take it.
void Jobs::start_runners(size_t waiting) {
  const auto run_one = [this] {
    const auto job = store_.claim();
    if (job) store_.finish(job->id, fibonacci(job->n));
    return [this, look_for_more = job.has_value()] {
      --runners_;
      if (look_for_more) start_runners(1);
    };
  };
  for (; waiting > 0 && runners_ < pool_.size(); --waiting, ++runners_) {
    if (!pool_.submit(or_else(run_one, [this] { --runners_; }))) return;
  }
}

}  // namespace sidestep::sample
