#pragma once

#include <event2/event.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/owned.hpp"

namespace sidestep::bench {

// Milliseconds on the monotonic clock, which the harness reads too.
double now_ms();

// A non-blocking socket that connects to `port` on loopback, from the address `from` if given.
int connect_to(uint16_t port, const std::string& from = {});

class Channel;
class Loop;

class Event {
 public:
  Event(Loop& loop, int fd, short what, std::function<void()> callback);
  Event(Loop& loop, std::function<void()> callback) : Event(loop, -1, 0, std::move(callback)) {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  void add() { event_add(event_.get(), nullptr); }
  void add_in(double ms);
  void remove() { event_del(event_.get()); }

 private:
  std::function<void()> callback_;
  base::Owned<event, event_free> event_;
};

// Owns every channel, so that none is destroyed inside its own callback.
class Loop {
 public:
  explicit Loop(int event_base_flags = 0);
  ~Loop();

  template <class T, class... Arguments>
  T& open(Arguments&&... arguments) {
    auto channel = std::make_unique<T>(*this, std::forward<Arguments>(arguments)...);
    T& result = *channel;
    channels_.emplace(&result, std::move(channel));
    return result;
  }
  void retire(Channel& channel);

  // Listens on a free port and returns it.
  uint16_t listen(const std::function<void(int fd)>& accepted);

  void run();
  void stop() { event_base_loopbreak(base_.get()); }
  event_base* base() { return base_.get(); }
  std::span<char> read_buffer() { return read_buffer_; }

 private:
  base::Owned<event_base, event_base_free> base_;
  std::vector<char> read_buffer_;
  std::vector<std::unique_ptr<Event>> listeners_;
  std::unordered_map<Channel*, std::unique_ptr<Channel>> channels_;
  std::vector<Channel*> retired_;
};

// Runs a tool's body with its arguments, and turns an exception into a message and exit code 1.
int run_tool(std::span<char*> arguments, void (*body)(const std::vector<std::string>&));

}  // namespace sidestep::bench
