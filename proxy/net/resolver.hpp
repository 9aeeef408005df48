#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/address.hpp"
#include "net/loop.hpp"

struct ares_channeldata;

namespace sidestep::net {

// Looks names up in the hosts file and DNS without blocking the loop.
class Resolver {
 public:
  struct Answer {
    std::vector<base::Ip> addresses;  // Sorted, IPv4 first. Empty after an error.
    base::Duration lifetime{};
    std::string error;
  };
  using Callback = std::function<void(const Answer&)>;

  // With no `servers`, it asks the system's.
  Resolver(Loop& loop, const std::vector<base::Address>& servers);
  Resolver(const Resolver&) = delete;
  // Look-ups that are under way get no callback.
  ~Resolver();

  // The callback fires once, and may do so before this returns.
  void resolve(const std::string& name, Callback callback);

 private:
  struct Watches {
    std::optional<Watch> reading;
    std::optional<Watch> writing;
  };

  void watch(int fd, bool reading, bool writing);
  void process(int readable, int writable);
  void restart_timer();

  Loop& loop_;
  std::map<int, Watches> watches_;
  Timer timer_;
  ares_channeldata* channel_ = nullptr;
};

}  // namespace sidestep::net
