#include "sim/server.hpp"

namespace sidestep::sim {

Server::Server(Timeline& timeline, const Machine& machine, uint64_t seed)
    : timeline_(timeline),
      machine_(machine),
      random_(seed),
      processes_(machine.model == Model::cluster ? machine.width : 1) {
  for (Process& process : processes_) {
    if (machine.model == Model::threads) process.idle_threads = machine.width;
    if (machine.pauses.length > 0s) pause_later(process);
  }
}

void Server::pause_later(Process& process) {
  const double wait = base::seconds(machine_.pauses.every) * (0.5 + random_.unit());
  timeline_.after(balance::from_seconds(wait), [this, &process] {
    post(process, process.timers, {machine_.pauses.length, [] {}});
    pause_later(process);
  });
}

void Server::post(Process& process, std::deque<Task>& queue, Task task) {
  queue.push_back(std::move(task));
  if (process.idle_threads == 0) return;
  --process.idle_threads;
  timeline_.after(exponential(random_, machine_.crowding), [this, &process] { work(process); });
}

void Server::work(Process& process) {
  for (int phase = 0; phase < 2 && process.turn.empty(); ++phase) {
    process.turn.swap(process.timers_next ? process.timers : process.sockets);
    process.timers_next = !process.timers_next;
  }
  if (process.turn.empty()) {
    ++process.idle_threads;
    return;
  }
  Task task = std::move(process.turn.front());
  process.turn.pop_front();
  timeline_.after(task.cost, [this, &process, then = std::move(task.then)] {
    then();
    work(process);
  });
}

void Server::handle(Process& process, const Work& work, const Action& respond) {
  if (machine_.model == Model::threads) {
    const base::Duration all = machine_.overhead + work.wait + work.block + work.wait_after;
    return post(process, process.sockets, {all, respond});
  }
  const auto wait_then = [this, &process](base::Duration wait, const Task& task) -> Action {
    // Node's timers count whole milliseconds.
    const base::Duration rounding = balance::from_seconds(random_.unit() / 1000);
    return [=, this, &process] {
      timeline_.after(wait + rounding,
                      [=, this, &process] { post(process, process.timers, task); });
    };
  };
  Task task{work.block, work.wait_after > 0s ? wait_then(work.wait_after, {{}, respond}) : respond};
  if (work.wait > 0s) task = {{}, wait_then(work.wait, task)};
  task.cost += machine_.overhead;
  post(process, process.sockets, std::move(task));
}

void Server::send(Request& request, const Action& done) {
  ++request.runs;
  Process& process = processes_[random_.below(processes_.size())];
  timeline_.after(machine_.delay + request.kind->upload, [=, this, &process, &request] {
    handle(process, request.work, [this, done] { timeline_.after(machine_.delay, done); });
  });
}

void Server::probe(uint64_t connection, const Action& done) {
  Process& process = processes_[connection % processes_.size()];
  timeline_.after(machine_.delay, [=, this, &process] {
    post(process, process.sockets, {20us, [this, done] { timeline_.after(machine_.delay, done); }});
  });
}

}  // namespace sidestep::sim
