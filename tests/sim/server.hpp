#pragma once

#include <deque>

#include "sim/scenario.hpp"

namespace sidestep::sim {

// A backend, with the network on the way to it and back.
class Server {
 public:
  Server(Timeline& timeline, const Machine& machine, uint64_t seed);

  // `done` runs when the response has reached the proxy.
  void send(Request& request, const Action& done);
  // Probes on the same `connection` reach the same process.
  void probe(uint64_t connection, const Action& done);
  base::Duration round_trip() const { return 2 * machine_.delay; }

 private:
  struct Task {
    base::Duration cost;
    Action then;
  };

  // Like Node's loop, it takes turns between the timers that are due and the sockets that are
  // ready. With more than one thread it is a thread pool, and has no timers.
  struct Process {
    unsigned idle_threads = 1;
    bool timers_next = false;
    std::deque<Task> timers;
    std::deque<Task> sockets;
    std::deque<Task> turn;
  };

  void post(Process& process, std::deque<Task>& queue, Task task);
  void work(Process& process);
  void handle(Process& process, const Work& work, const Action& respond);
  void pause_later(Process& process);

  Timeline& timeline_;
  const Machine machine_;
  base::Random random_;
  std::deque<Process> processes_;
};

}  // namespace sidestep::sim
