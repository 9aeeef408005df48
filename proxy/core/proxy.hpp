#pragma once

#include <memory>

#include "balance/target.hpp"
#include "base/agenda.hpp"
#include "base/random.hpp"
#include "core/plan.hpp"
#include "core/record.hpp"
#include "http/stream.hpp"

namespace sidestep::core {

// Which open connection a request may go on.
enum class Reuse : uint8_t {
  any,
  recent,  // The request cannot be repeated, so only one that the backend is not about to close.
  none,
};

// The way to backends.
class Connector {
 public:
  virtual ~Connector() = default;
  // Returns a stream paired with `listener`, ready for `request`. While it is still connecting it
  // pauses the listener from inside `head`, and resumes it once connected.
  virtual http::Stream& connect(balance::Target& target, http::Stream& listener,
                                const http::Head& request, Reuse reuse) = 0;
};

// One worker's side of the proxy: it starts an Exchange for each request.
class Proxy final : public http::Service {
 public:
  Proxy(base::Agenda& agenda, Connector& connector, size_t worker, uint64_t seed)
      : agenda(agenda), connector(connector), worker(worker), random(seed) {}

  // Applies to the requests that start from now on.
  void use(std::shared_ptr<const Plan> plan);
  http::Responder& open(http::Stream& client, const http::Peer& peer) override;

  base::Agenda& agenda;
  Connector& connector;
  const size_t worker;
  base::Random random;
  std::shared_ptr<Recorder> recorder;  // Null while there is no access log.
  Traffic unpooled;                    // Requests that reached no pool.

 private:
  std::shared_ptr<const Plan> plan_;
};

}  // namespace sidestep::core
