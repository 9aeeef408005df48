#include "harness/stream.hpp"

#include "harness/connection.hpp"

namespace harness {

Stream::Stream(std::shared_ptr<Connection> connection, std::shared_ptr<StreamState> state)
    : connection_(std::move(connection)), state_(std::move(state)) {}

void Stream::send(const Message& message) {
  Head head = message.head;
  if (message.trailers.empty() && !message.body.empty() && !head.fields.has("content-length")) {
    head.fields.emplace_back("Content-Length", std::to_string(message.body.size()));
  }
  const bool has_body = !message.body.empty() && (!head.status || request().method != "HEAD");
  const bool only_head = !has_body && message.trailers.empty();
  connection_->act([&](Codec& codec) {
    codec.send_head(state_, head, only_head);
    if (has_body) codec.send_data(*state_, message.body);
    if (!only_head) codec.send_end(*state_, message.trailers);
  });
}

void Stream::send_head(const Head& head, bool end) {
  connection_->act([&](Codec& codec) { codec.send_head(state_, head, end); });
}

void Stream::send_data(std::string_view data) {
  if (!data.empty()) connection_->act([&](Codec& codec) { codec.send_data(*state_, data); });
}

void Stream::send_end(const Fields& trailers) {
  connection_->act([&](Codec& codec) { codec.send_end(*state_, trailers); });
}

void Stream::send_raw(std::string_view bytes) {
  connection_->act([&](Codec& codec) { codec.output.append(bytes); });
}

bool Stream::flush() {
  bool lost = false;
  connection_->wait("the peer to read", [&](const Codec& codec) {
    lost = codec.output_lost || state_->reset;
    return lost || (state_->unsent.view().empty() && codec.output.view().empty());
  });
  return !lost;
}

void Stream::reset() {
  bool done = false;
  connection_->act([&](Codec& codec) { done = codec.send_reset(*state_); });
  if (!done) close_connection();
}

void Stream::close_connection() {
  connection_->close();
}

Message Stream::read() {
  Head head = read_head();
  while (head.status / 100 == 1) head = read_head();
  return {std::move(head), read_body(), trailers()};
}

Head Stream::read_head() {
  Head head;
  connection_->wait("a head", [&](const Codec&) {
    if (state_->heads.empty()) return state_->reset ? throw StreamReset() : false;
    head = std::move(state_->heads.front());
    state_->heads.pop_front();
    return true;
  });
  return head;
}

std::string Stream::read_some() {
  return take_data(SIZE_MAX);
}

std::string Stream::read_data(size_t size) {
  std::string data;
  while (data.size() < size) {
    const std::string piece = take_data(size - data.size());
    if (piece.empty()) throw std::runtime_error("the body ended after: " + data.substr(0, 500));
    data += piece;
  }
  return data;
}

std::string Stream::read_body() {
  std::string body;
  for (std::string piece; !(piece = read_some()).empty();) body += piece;
  return body;
}

std::string Stream::take_data(size_t most) {
  connection_->wait("data", [&](const Codec&) {
    if (!state_->data.empty() || state_->ended) return true;
    return state_->reset ? throw StreamReset() : false;
  });
  std::string data;
  connection_->act([&](Codec& codec) {
    data = state_->data.substr(0, most);
    state_->data.erase(0, most);
    codec.consumed(*state_, data.size());
  });
  return data;
}

Fields Stream::trailers() const {
  Fields trailers;
  connection_->act([&](Codec&) { trailers = state_->trailers; });
  return trailers;
}

bool Stream::has_head() const {
  bool arrived = false;
  connection_->act([&](Codec&) { arrived = !state_->heads.empty(); });
  return arrived;
}

bool Stream::was_reset() const {
  bool reset = false;
  connection_->act([&](Codec&) { reset = state_->reset; });
  return reset;
}

const Head& Stream::request() const {
  return state_->request;
}

TlsFacts Stream::tls() const {
  return connection_->tls();
}

}  // namespace harness
