// bench-origin length|chunked|grpc SIZE PORTS: answers every request with SIZE bytes, and every
// WebSocket message with one, as cheaply as it can. Prints the ports that it listens on.

#include <fmt/format.h>

#include <array>

#include "http1_reader.hpp"
#include "http2_channel.hpp"
#include "websocket.hpp"

namespace sidestep::bench {
namespace {

std::string http1_response(size_t size, bool chunked) {
  std::string response =
      "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n"
      "Date: Thu, 01 Jan 2026 00:00:00 GMT\r\nCache-Control: no-cache\r\n";
  if (!chunked) return fmt::format("{}Content-Length: {}\r\n\r\n{:x<{}}", response, size, "", size);
  response += "Transfer-Encoding: chunked\r\n\r\n";
  for (size_t left = size; left > 0;) {
    const size_t chunk = std::min<size_t>(left, 1024);
    response += fmt::format("{:x}\r\n{:x<{}}\r\n", chunk, "", chunk);
    left -= chunk;
  }
  return response + "0\r\n\r\n";
}

class Http1Server final : public Channel {
 public:
  Http1Server(Loop& loop, int fd, std::string_view response)
      : Channel(loop, fd), response_(response) {}

 private:
  void on_data(std::string_view bytes) override {
    if (upgraded_) return answer_messages(bytes.size());
    if (!reader_.feed(bytes)) close();
  }

  void answer(const Message& request) {
    upgraded_ = request.upgrade;
    if (upgraded_) return send(websocket::acceptance);
    send(request.head_request ? response_.substr(0, response_.find("\r\n\r\n") + 4) : response_);
  }

  void answer_messages(size_t size) {
    static const size_t frame_size = websocket::client_frame().size();
    static const std::string frame = websocket::server_frame();
    for (received_ += size; received_ >= frame_size; received_ -= frame_size) send(frame);
  }

  std::string_view response_;
  Http1Reader<true> reader_{[this](const Message& request) { answer(request); }};
  bool upgraded_ = false;
  size_t received_ = 0;
};

class GrpcServer final : public Http2Channel {
 public:
  GrpcServer(Loop& loop, int fd, std::string_view message)
      : Http2Channel(loop, fd, nullptr, Role::server), message_(message) {}

 private:
  void on_message_end(int32_t stream) override {
    const std::array fields{http2_field(":status", "200"),
                            http2_field("content-type", "application/grpc")};
    respond(stream, fields, message_);
  }

  std::string_view message_;
};

void serve(const std::vector<std::string>& arguments) {
  const std::string& framing = arguments.at(0);
  const size_t size = std::stoul(arguments.at(1));
  const bool grpc = framing == "grpc";
  const std::string response =
      grpc ? grpc_message(size) : http1_response(size, framing == "chunked");

  Loop loop;
  std::vector<uint16_t> ports(std::stoul(arguments.at(2)));
  for (uint16_t& port : ports) {
    port = loop.listen([&](int fd) {
      if (grpc) {
        loop.open<GrpcServer>(fd, response);
      } else {
        loop.open<Http1Server>(fd, response);
      }
    });
  }
  fmt::print(stderr, "ports {}\n", fmt::join(ports, " "));
  loop.run();
}

}  // namespace
}  // namespace sidestep::bench

int main(int argc, char** argv) {
  return sidestep::bench::run_tool({argv, argv + argc}, sidestep::bench::serve);
}
