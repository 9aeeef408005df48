#include "transport/worker.hpp"

#include "transport/http1_backend.hpp"
#include "transport/http2_backend.hpp"

namespace sidestep::transport {

http::Stream& Worker::connect(balance::Target& target, http::Stream& listener,
                              const http::Head& request, core::Reuse reuse) {
  auto& backend = static_cast<Backend&>(target);
  // Only HTTP/1.1 can upgrade.
  if (backend.protocol() == core::Protocol::http2 && request.upgrade.empty()) {
    return request.closing ? Http2Backend::open_alone(*this, backend, listener)
                           : Http2Backend::open(*this, backend, listener, reuse);
  }
  return Http1Backend::open(*this, backend, listener, reuse);
}

void Worker::drain() {
  draining_ = true;
  for (auto next = clients_.begin(); next != clients_.end();) (next++)->drain();
}

void Worker::close_retired() {
  for (BackendConnection& connection : backend_connections_) {
    if (connection.is_idle() && connection.is_retired())
      connection.lose(http::Reset::cancelled, {});
  }
}

void Worker::close_all() {
  run_tasks();
  while (!clients_.empty()) clients_.front().hang_up();
  for (BackendConnection& connection : backend_connections_) {
    connection.lose(http::Reset::cancelled, "the daemon is stopping");
  }
  run_tasks();
}

}  // namespace sidestep::transport
