#pragma once

#include "core/proxy.hpp"
#include "transport/backend_connection.hpp"
#include "transport/http1_stream.hpp"

namespace sidestep::transport {

// An HTTP/1.1 connection to a backend: one request at a time, and idle in a list between them.
class Http1Backend final : public BackendConnection,
                           public Http1Stream,
                           public base::Link<Http1Backend> {
 public:
  // Takes an idle connection if one suits, or else makes one. `offer` is the protocol to name in
  // a TLS handshake.
  static http::Stream& open(Worker& worker, Backend& backend, http::Stream& listener,
                            core::Reuse reuse, core::Protocol offer = core::Protocol::http1);

  void head(http::Head& head, bool end) override;
  void reset(http::Reset reason, std::string_view detail) override;
  void pause(bool paused) override { pause_reading(paused); }

  void lose(http::Reset reason, std::string_view cause) override;
  bool is_idle() const override { return base::Link<Http1Backend>::is_linked(); }

 private:
  Http1Backend(Worker& worker, Backend& backend)
      : BackendConnection(worker, backend), Http1Stream(*this, http1::Decoder::Role::responses) {}

  bool is_worn(core::Reuse reuse) const;
  void completed() override;
  void ready() override;
  void rested() override;
  net::Intake intake() override { return plan_intake(); }
  void received(std::string_view bytes) override;
  void received_piped(base::Piped& bytes) override { deliver_piped(bytes); }
  void ended(bool clean) override;
  void write_failed(std::string_view cause) override;
  void flushed() override;

  base::Time idle_since_;
  bool reused_ = false;
  bool heard_ = false;  // Some byte of this request's response has come.
};

}  // namespace sidestep::transport
