#pragma once

#include "core/proxy.hpp"
#include "http2/connection.hpp"
#include "transport/backend_connection.hpp"

namespace sidestep::transport {

// An HTTP/2 connection to a backend, which one worker's requests share.
class Http2Backend final : public BackendConnection,
                           public base::Link<Http2Backend>,
                           http2::Connection::Owner {
 public:
  // Uses a connection that has room, or else makes one.
  static http::Stream& open(Worker& worker, Backend& backend, http::Stream& listener,
                            core::Reuse reuse);
  // On a new connection, which closes after this one request.
  static http::Stream& open_alone(Worker& worker, Backend& backend, http::Stream& listener);

  void lose(http::Reset reason, std::string_view cause) override;
  bool is_idle() const override { return !http2_.has_streams(); }

 private:
  Http2Backend(Worker& worker, Backend& backend);

  bool takes_requests() const;
  http::Stream& add_stream(http::Stream& listener);

  void output_ready() override { schedule(); }
  base::Duration stuck_for() const override { return Socket::stuck_for(); }
  void ready() override { http2_.set_connected(); }
  void rested() override;
  void received(std::string_view bytes) override;
  void ended(bool clean) override;
  void write_failed(std::string_view cause) override;
  void flushing() override;
  void flushed() override;

  http2::Connection http2_;
  base::Time unanswered_since_ = base::never;  // The first request since the last byte came.
};

}  // namespace sidestep::transport
