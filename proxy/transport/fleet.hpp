#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "core/proxy.hpp"
#include "net/acceptor.hpp"
#include "transport/worker.hpp"

namespace sidestep::transport {

// The worker threads. The first also accepts, and gives each connection to the worker that has
// fewest. Its methods are for the main thread.
class Fleet {
 public:
  struct Door {
    int fd;  // A listening socket, which the caller keeps open while it is in use.
    std::shared_ptr<const Entrance> entrance;
  };

  explicit Fleet(size_t size);
  // Closes every connection that is left.
  ~Fleet();

  size_t size() const { return members_.size(); }

  // Runs `job` on each worker's thread, and waits for them all.
  void for_each(const std::function<void(Worker&, core::Proxy&)>& job);
  // Runs `job` on each worker's thread, without waiting.
  void post(const std::function<void(Worker&)>& job);
  // Accepts at just these from now on. Connections beyond `max_connections` are closed at once.
  void accept_at(const std::vector<Door>& doors, size_t max_connections);
  void close_retired();

  // These may be read at any time.
  size_t client_count() const;
  uint64_t refused_count() const { return refused_.get(); }
  const core::Traffic& unpooled(size_t worker) const { return members_[worker]->proxy.unpooled; }

 private:
  struct Member {
    explicit Member(size_t index);
    Worker worker;
    core::Proxy proxy;
    std::thread thread;
  };

  void assign(base::Descriptor client, const base::Ip& ip,
              const std::shared_ptr<const Entrance>& entrance);

  std::vector<std::unique_ptr<Member>> members_;
  // The first worker's alone.
  std::vector<std::pair<int, std::unique_ptr<net::Acceptor>>> acceptors_;
  size_t max_connections_ = 0;
  size_t turn_ = 0;
  base::Counter refused_;
};

}  // namespace sidestep::transport
