#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "balance/settings.hpp"
#include "sim/timeline.hpp"

namespace sidestep::sim {

// What a backend does for a request, in this order.
struct Work {
  base::Duration wait{};
  base::Duration block{};
  base::Duration wait_after{};
};

// A Poisson stream of like requests.
struct Kind {
  // {number}, {uuid}, {token} and {word} are drawn anew each time; {name} is one of fifty words.
  std::string path;
  double rate = 0;
  Work work;
  std::string method = "GET";
  bool varies = false;  // Each time is drawn from an exponential distribution.
  base::Duration upload{};
  base::Duration patience{};  // After which the client leaves, if not zero.
  unsigned first_client = 0;
  unsigned clients = 1;
  base::Duration until = 24h;
  base::Duration from{};
  balance::Blocking declared = balance::Blocking::learn;
};

struct Pauses {
  base::Duration length{};  // None if zero.
  base::Duration every{};   // Give or take a half.
};

enum class Model : uint8_t {
  event_loop,
  threads,  // `width` of them, each taken for the whole of a request, or for a probe.
  cluster,  // `width` event loops behind one port.
};

struct Machine {
  Model model = Model::event_loop;
  unsigned width = 1;
  base::Duration delay = 60us;     // Of the network, each way.
  base::Duration crowding = 30us;  // The mean wait for a CPU on waking.
  base::Duration overhead = 60us;  // Blocked for each request, whatever its work.
  Pauses pauses;
  bool closes_after_probe = false;
};

struct Scenario {
  std::vector<Kind> kinds;  // The first is the light one, and the second the heavy one, if any.
  unsigned backends = 4;
  Machine machine;
  Pauses proxy_pauses;
  balance::Settings settings;
  bool rescue = false;
  base::Duration warm_up = 3s;
  base::Duration length = 20s;
};

struct Request {
  const Kind* kind = nullptr;
  std::string path;
  Work work;
  uint64_t client = 0;
  base::Time due;
  base::Time answered = base::never;
  unsigned runs = 0;
};

}  // namespace sidestep::sim
