#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/agenda.hpp"
#include "base/descriptor.hpp"

struct event;
struct event_base;

namespace sidestep::net {

class Loop;

// libevent's `struct event`, held in place so that a connection is one allocation.
class EventStorage {
 public:
  event* get() { return reinterpret_cast<event*>(bytes_.data()); }
  const event* get() const { return reinterpret_cast<const event*>(bytes_.data()); }

 private:
  alignas(8) std::array<std::byte, 128> bytes_{};
};

// A libevent event with a callback. It may be destroyed from inside that callback.
class Event {
 public:
  Event(const Event&) = delete;
  void stop();

 protected:
  Event(Loop& loop, int fd, short what, std::function<void()> callback);
  ~Event();
  void add(const timeval* timeout);

  Loop& loop_;

 private:
  EventStorage event_;
  std::shared_ptr<std::function<void()>> callback_;
};

// Fires once for each `start`. Use a base::Deadline for what is set often and rarely fires.
class Timer : public Event {
 public:
  Timer(Loop& loop, std::function<void()> callback);
  void start(base::Duration after);
};

// Fires for as long as a descriptor is ready, from construction until `stop`.
class Watch : public Event {
 public:
  enum class For : uint8_t { reading, writing };
  Watch(Loop& loop, int fd, For what, std::function<void()> callback);
  void start() { add(nullptr); }
};

// Only one loop in a process may have these.
class Signal : public Event {
 public:
  Signal(Loop& loop, int number, std::function<void()> callback);
};

// One thread's event loop.
class Loop : public base::Agenda {
 public:
  // Precise timers cost a system call for each round; the others may be a few milliseconds off.
  enum class Timers : uint8_t { coarse, precise };

  explicit Loop(Timers timers);
  ~Loop() override;

  void run();
  // Any thread may call these two.
  void stop();
  void post(std::function<void()> job);

  // Reads the clock anew, for when `now` is not exact enough.
  base::Time refresh() {
    set_now(base::Clock::now());
    return now();
  }

 private:
  friend class Event;
  friend class Socket;

  // What a connection moves in one turn fits, with its framing, in one of the kernel's 64 KiB
  // packets. A second one straight after would cost a timer wherever TCP is paced, as under BBR.
  static constexpr size_t read_size = 64'000;

  struct Pipe {
    base::Descriptor out;
    base::Descriptor in;
  };

  // Null while the system has none to give.
  const Pipe* pipe();
  void interrupt() override;
  void run_posted();
  void before_socket_event() {
    if (events_in_round_++ % 8 == 0) refresh();
  }

  std::unique_ptr<event_base, void (*)(event_base*)> base_;
  base::Descriptor doorbell_;
  Watch doorbell_watch_;
  Timer wheel_timer_;
  Timer trim_timer_;
  base::Time wheel_due_ = base::never;
  unsigned events_in_round_ = 0;
  bool more_follows_ = false;  // The bytes being handled are only the start of what has come.
  std::atomic<bool> stopped_ = false;

  std::mutex posted_mutex_;
  std::vector<std::function<void()>> posted_;

  // Every socket's large bodies pass through this one pipe, which is left empty each time.
  std::optional<Pipe> pipe_;
  // Every socket reads into these, and whoever wants to keep the bytes copies them.
  std::unique_ptr<char[]> wire_space_ = std::make_unique_for_overwrite<char[]>(read_size);
  std::unique_ptr<char[]> plain_space_ = std::make_unique_for_overwrite<char[]>(read_size);
};

}  // namespace sidestep::net
