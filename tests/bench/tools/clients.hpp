#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "channel.hpp"
#include "plan.hpp"

namespace sidestep::bench {

struct Request {
  size_t kind = 0;
  uint64_t number = 0;
  double due_ms = 0;
  std::string path;
};

// How a request ended: an HTTP status, or one of these.
namespace outcome {
constexpr int unanswered = -1;  // The connection ended before a response began.
constexpr int cut = -2;         // It ended in mid-response, or while it was held.
constexpr int wrong = -3;       // A 200 with another body size than expected, or a gRPC error.
constexpr int timed_out = -4;
}  // namespace outcome

class Client {
 public:
  class Listener {
   public:
    virtual void on_finished(Client& client, const Request& request, int outcome) = 0;
    virtual void on_gone(Client& client) = 0;  // Once, and last.

   protected:
    ~Listener() = default;
  };

  virtual void start(Request request) = 0;
  virtual bool usable() = 0;  // For a further request.
  virtual void give_up() = 0;

 protected:
  ~Client() = default;
};

// Opens connections as the plan says. The loop owns them.
class Dialer {
 public:
  Dialer(Loop& loop, const Plan& plan, Client::Listener& listener);
  Client& dial(const Kind& kind);

  // What is the same in every request of a kind.
  struct Prepared {
    std::string http1_fields;
    std::string body;
  };

  const Plan& plan;
  Client::Listener& listener;
  std::vector<Prepared> prepared;

 private:
  Loop& loop_;
  base::Owned<SSL_CTX, SSL_CTX_free> tls_;
};

}  // namespace sidestep::bench
