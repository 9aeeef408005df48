#include "clients.hpp"

#include <fmt/format.h>

#include <optional>
#include <unordered_map>
#include <utility>

#include "http1_reader.hpp"
#include "http2_channel.hpp"
#include "websocket.hpp"

namespace sidestep::bench {
namespace {

constexpr std::string_view host = "bench.example";

int judge(const Kind& kind, unsigned status, uint64_t body_size) {
  const bool wrong = status == 200 && kind.expect != 0 && body_size != kind.expect;
  return wrong ? outcome::wrong : static_cast<int>(status);
}

// A connection that carries one request at a time.
class SerialClient : public Channel, public Client {
 public:
  SerialClient(Loop& loop, int fd, SSL_CTX* tls, const Dialer& dialer)
      : Channel(loop, fd, tls), dialer_(dialer) {}

  bool usable() override { return usable_; }
  void give_up() override { finish(outcome::timed_out); }

 protected:
  virtual void on_response(const Message& response) = 0;

  void on_data(std::string_view bytes) override {
    if (!request_ || !reader_.feed(bytes)) close();
  }

  void on_closed() override {
    usable_ = false;
    finish(reader_.in_message() ? outcome::cut : outcome::unanswered);
    dialer_.listener.on_gone(*this);
  }

  void finish(int outcome) {
    if (request_) dialer_.listener.on_finished(*this, *std::exchange(request_, {}), outcome);
  }

  std::string head() const {
    std::string head = fmt::format("{} {} HTTP/1.1\r\n{}", kind().method, request_->path,
                                   dialer_.prepared[request_->kind].http1_fields);
    if (dialer_.plan.numbered) head += fmt::format("x-number: {}\r\n", request_->number);
    return head += "\r\n";
  }

  const Kind& kind() const { return dialer_.plan.kinds[request_->kind]; }

  const Dialer& dialer_;
  std::optional<Request> request_;
  bool usable_ = true;

 private:
  Http1Reader<false> reader_{[this](const Message& response) { on_response(response); }};
};

class Http1Client final : public SerialClient {
 public:
  Http1Client(Loop& loop, int fd, SSL_CTX* tls, const Dialer& dialer)
      : SerialClient(loop, fd, tls, dialer), trickle_(loop, [this] { trickle(); }) {}

  void start(Request request) override {
    request_ = std::move(request);
    const std::string& body = dialer_.prepared[request_->kind].body;
    if (kind().upload_ms > 0) {
      send(head());
      unsent_body_ = body;
      trickle_.add_in(kind().upload_ms / pieces);
    } else if (body.size() > 4096) {
      send(head());
      send(body);
    } else {
      send(head() + body);
    }
  }

 private:
  static constexpr size_t pieces = 20;

  void trickle() {
    if (!request_) return;
    const auto piece = unsent_body_.substr(0, (kind().upload + pieces - 1) / pieces);
    send(piece);
    unsent_body_.remove_prefix(piece.size());
    if (!unsent_body_.empty()) trickle_.add_in(kind().upload_ms / pieces);
  }

  // Where the server means to close, it goes first, so that TIME_WAIT holds no port of ours.
  void on_response(const Message& response) override {
    if (!request_) return close();
    usable_ = response.keep_alive && dialer_.plan.keep_alive && unsent_body_.empty();
    finish(judge(kind(), response.status, response.body_size));
  }

  Event trickle_;
  std::string_view unsent_body_;
};

// Each request is a message and its answer; the first takes the handshake too.
class WebSocketClient final : public SerialClient {
 public:
  using SerialClient::SerialClient;

  void start(Request request) override {
    request_ = std::move(request);
    if (upgraded_) return send_message();
    send(head());
  }

 private:
  void send_message() {
    static const std::string frame = websocket::client_frame();
    send(frame);
  }

  void on_response(const Message& response) override {
    upgraded_ = response.status == 101;
    if (upgraded_) return send_message();
    close();
  }

  void on_data(std::string_view bytes) override {
    static const std::string frame = websocket::server_frame();
    if (!upgraded_) return SerialClient::on_data(bytes);
    received_ += bytes;
    if (received_.size() < frame.size()) return;
    const bool right = received_ == frame;
    received_.clear();
    finish(right ? 200 : outcome::wrong);
  }

  bool upgraded_ = false;
  std::string received_;
};

class Http2Client final : public Http2Channel, public Client {
 public:
  Http2Client(Loop& loop, int fd, SSL_CTX* tls, const Dialer& dialer)
      : Http2Channel(loop, fd, tls, Role::client), dialer_(dialer) {}

  void start(Request request) override {
    const Plan& plan = dialer_.plan;
    const Kind& kind = plan.kinds[request.kind];
    std::vector fields{http2_field(":method", kind.method), http2_field(":path", request.path),
                       http2_field(":scheme", plan.tls ? "https" : "http"),
                       http2_field(":authority", host)};
    for (const auto& [name, value] : kind.headers) fields.push_back(http2_field(name, value));
    const std::string number = std::to_string(request.number);
    if (plan.numbered) fields.push_back(http2_field("x-number", number));
    const int32_t id = Http2Channel::request(fields, dialer_.prepared[request.kind].body);
    streams_[id] = {.request = std::move(request), .failed = plan.protocol == "grpc"};
  }

  bool usable() override { return open_ && takes_requests(); }

  void give_up() override {
    while (!streams_.empty()) finish(streams_.begin()->first, outcome::timed_out);
  }

 private:
  struct Stream {
    Request request;
    unsigned status = 0;
    uint64_t body_size = 0;
    bool failed = false;  // A gRPC call has, until its trailer says otherwise.
  };

  void on_field(int32_t id, std::string_view name, std::string_view value) override {
    if (name == ":status") streams_.at(id).status = std::stoi(std::string(value));
    if (name == "grpc-status") streams_.at(id).failed = value != "0";
  }

  void on_body(int32_t id, size_t size) override { streams_.at(id).body_size += size; }

  void on_message_end(int32_t id) override {
    const Stream& stream = streams_.at(id);
    const Kind& kind = dialer_.plan.kinds[stream.request.kind];
    finish(id, stream.failed ? outcome::wrong : judge(kind, stream.status, stream.body_size));
  }

  void on_stream_closed(int32_t id) override {
    if (!streams_.contains(id)) return;
    finish(id, streams_.at(id).status == 0 ? outcome::unanswered : outcome::cut);
  }

  void on_closed() override {
    open_ = false;
    while (!streams_.empty()) on_stream_closed(streams_.begin()->first);
    dialer_.listener.on_gone(*this);
  }

  void finish(int32_t id, int outcome) {
    dialer_.listener.on_finished(*this, streams_.extract(id).mapped().request, outcome);
  }

  const Dialer& dialer_;
  std::unordered_map<int32_t, Stream> streams_;
  bool open_ = true;
};

// One version, cipher and group, so that every contender does the same cryptography. No session
// is resumed, and the certificate, which the harness has just made, is not verified.
SSL_CTX* make_tls_context(bool http2) {
  SSL_CTX* context = SSL_CTX_new(TLS_client_method());
  SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256");
  SSL_CTX_set1_groups_list(context, "X25519");
  SSL_CTX_set_mode(context, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_CTX_set_read_ahead(context, 1);
  const std::string_view alpn = http2 ? "\2h2" : "\10http/1.1";
  SSL_CTX_set_alpn_protos(context, reinterpret_cast<const uint8_t*>(alpn.data()), alpn.size());
  return context;
}

Dialer::Prepared prepare(const Plan& plan, const Kind& kind) {
  std::string fields = fmt::format("Host: {}\r\n", host);
  for (const auto& [name, value] : kind.headers) fields += fmt::format("{}: {}\r\n", name, value);
  if (kind.upload > 0) fields += fmt::format("Content-Length: {}\r\n", kind.upload);
  if (!plan.keep_alive) fields += "Connection: close\r\n";
  if (plan.protocol == "websocket") fields += websocket::offer;
  return {fields,
          plan.protocol == "grpc" ? grpc_message(kind.upload) : std::string(kind.upload, 'x')};
}

}  // namespace

Dialer::Dialer(Loop& loop, const Plan& plan, Client::Listener& listener)
    : plan(plan), listener(listener), loop_(loop) {
  for (const Kind& kind : plan.kinds) prepared.push_back(prepare(plan, kind));
  if (plan.tls) tls_.reset(make_tls_context(plan.multiplexed()));
}

Client& Dialer::dial(const Kind& kind) {
  const int fd = connect_to(plan.port, kind.from);
  if (plan.multiplexed()) return loop_.open<Http2Client>(fd, tls_.get(), *this);
  if (plan.protocol == "websocket") return loop_.open<WebSocketClient>(fd, tls_.get(), *this);
  return loop_.open<Http1Client>(fd, tls_.get(), *this);
}

}  // namespace sidestep::bench
