#pragma once

#include <nghttp2/nghttp2.h>

#include <memory>

#include "base/buffer.hpp"
#include "base/list.hpp"
#include "http/stream.hpp"
#include "http2/connection.hpp"

namespace sidestep::http2 {

// One request on a Connection, which owns it. It may outlast its pairing, while output waits for
// the other side's window.
class Stream final : public http::Stream, public base::Link<Stream>, public base::Pooled {
 public:
  explicit Stream(Connection& connection) : connection_(connection) {}

  void head(http::Head& head, bool end) override;
  void data(std::string_view bytes, bool end) override;
  void trailers(http::Head& trailers) override;
  void reset(http::Reset reason, std::string_view detail) override;
  void pause(bool paused) override;
  base::Duration stuck_for() const override;

  // What nghttp2 reports.
  void receive_field(std::string_view name, std::string_view value);
  void receive_head(bool end);
  void receive_data(std::string_view bytes, bool end);
  void sent(const nghttp2_frame& frame);
  void write_data(base::Buffer& out, size_t size);
  void lose(http::Reset reason, std::string_view detail);

  void update_peer_pause();

  int32_t id = 0;
  http::Stream* peer = nullptr;  // Null until paired, and once parted.
  bool head_sent = false;
  bool heard = false;  // Some head has come.

 private:
  bool is_server() const { return connection_.service_ != nullptr; }
  void accept_request(http::Head& head, bool end, bool too_large);
  http::Stream* peer_for_input(bool end);
  void end_output(bool end);
  void cancel(uint32_t code);
  ssize_t offer_data(size_t room, uint32_t& flags);

  Connection& connection_;
  http::Head incoming_;
  size_t incoming_size_ = 0;
  base::Buffer outgoing_;
  std::unique_ptr<http::Head> outgoing_trailers_;
  size_t owed_credit_ = 0;
  bool final_head_received_ = false;
  bool input_ended_ = false;
  bool output_ended_ = false;
  bool output_written_ = false;
  bool deferred_ = false;
  bool paused_ = false;
  bool peer_paused_ = false;
};

}  // namespace sidestep::http2
