#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/stream.hpp"

namespace harness {

struct BackendOptions {
  std::string name = "backend";
  Protocol protocol = Protocol::http1;
  std::string address = "127.0.0.1:0";
  TlsOptions tls;
};

// A mock backend. Until told otherwise it reads each request and answers 200 with its name. Probes
// get 417 and /health gets 200, and neither counts as a request. It fails the test if the proxy
// breaks the protocol.
class Backend {
 public:
  // Runs on a thread of its own for each request, where Boost.Test must not be used.
  using Handler = std::function<void(Stream&)>;

  explicit Backend(BackendOptions options = {});
  ~Backend();

  const std::string& name() const;
  const std::string& address() const;

  // For the requests to come. No handler restores the default.
  void handle(Handler handler = {});
  // From now on requests wait for next().
  void hold();
  Stream next();
  size_t held() const;

  void set_health(int status);
  // While frozen, as an event loop that computes, it answers nothing, probes and checks included.
  void set_frozen(bool frozen);
  // Closes every connection and refuses new ones, until start().
  void stop();
  void start();

  std::vector<Head> requests() const;
  std::vector<Head> checks() const;
  // How many connections have carried a request, and how many of those are still open.
  size_t connections() const;
  size_t open_connections() const;

 private:
  struct Server;
  std::unique_ptr<Server> server_;
};

// A handler that answers 200 with the request's body and trailers.
void echo(Stream& stream);

}  // namespace harness
