#pragma once

#include <functional>
#include <map>
#include <string>

#include "shared/listen.hpp"
#include "shared/request.hpp"

namespace sidestep::sample {

// An HTTP server on one event loop, as in Node: a single thread runs every handler, in turn.
class Server {
 public:
  using Handler = std::function<void(const RequestPtr&)>;

  explicit Server(Listening listening);

  // In `path`, a last segment of `*` stands for any. `get` answers HEAD too.
  void get(const std::string& path, Handler handler) { routes_[path].get = std::move(handler); }
  void post(const std::string& path, Handler handler) { routes_[path].post = std::move(handler); }
  // Serves until a signal ends the process.
  void run();

  event_base* loop() const { return loop_.get(); }
  const std::string& instance() const { return instance_; }

 private:
  struct Route {
    Handler get;
    Handler post;
  };

  void handle(evhttp_request* incoming);
  const Route* find_route(std::string path) const;

  Listening listening_;
  std::string instance_;
  base::Owned<event_base, event_base_free> loop_;
  base::Owned<evhttp, evhttp_free> http_;
  std::map<std::string, Route> routes_;
};

}  // namespace sidestep::sample
