#include <fmt/core.h>

#include <stdexcept>

#include "base/text.hpp"
#include "harness/codec.hpp"

namespace harness {
namespace {

namespace base = sidestep::base;

void expect_syntax(bool holds, std::string_view text) {
  if (!holds) throw std::runtime_error("bad HTTP/1: " + base::printable(text.substr(0, 500)));
}

std::string_view take_line(std::string_view& text) {
  auto line = base::take_until(text, '\n');
  expect_syntax(!line.empty() && line.find('\r') == line.size() - 1, line);
  line.remove_suffix(1);
  return line;
}

Fields parse_fields(std::string_view text) {
  Fields fields;
  for (auto line = take_line(text); !line.empty(); line = take_line(text)) {
    expect_syntax(line.find(':') < line.find_first_of(" \t"), line);
    const auto name = base::take_until(line, ':');
    fields.emplace_back(name, base::trim(line));
  }
  return fields;
}

std::string format_fields(const Fields& fields) {
  std::string text;
  for (const auto& [name, value] : fields) text += fmt::format("{}: {}\r\n", name, value);
  return text + "\r\n";
}

bool has_no_body(const StreamState& stream, const Head& response) {
  return stream.request.method == "HEAD" || response.status < 200 || response.status == 204 ||
         response.status == 304;
}

// A strict reader, since all that it reads was written by the proxy.
class Http1Codec final : public Codec {
 public:
  explicit Http1Codec(Role role) : role_(role) {}

  void receive(std::string_view bytes) override {
    input_.append(bytes);
    while (!input_.view().empty() && step()) continue;
  }

  void receive_close() override {
    if (state_ == State::until_close) {
      finish();
      return;
    }
    abandon();
    expect_syntax(state_ != State::head || input_.view().empty(), input_.view());
  }

  void abandon() override {
    if (current_) current_->reset = true;
    for (const auto& stream : awaiting_) stream->reset = true;
  }

  bool wants_input() const override {
    return !current_ || current_->ended || current_->data.size() < 1 << 18;
  }

  void consumed(StreamState&, size_t) override {}

  void send_head(const SharedStream& stream, const Head& head, bool end) override {
    Fields fields = head.fields;
    const bool client = role_ == Role::client;
    if (!fields.has("content-length") && (client || !has_no_body(*stream, head))) {
      stream->chunked = !end;
      if (!end) fields.emplace_back("Transfer-Encoding", "chunked");
      if (end && !client) fields.emplace_back("Content-Length", "0");
    }
    output.append(client ? fmt::format("{} {} HTTP/1.1\r\n", head.method, head.target)
                         : fmt::format("HTTP/1.1 {} Status\r\n", head.status));
    output.append(format_fields(fields));
    if (client) awaiting_.push_back(stream);
    if (head.status == 101) begin_tunnel();
  }

  void send_data(StreamState& stream, std::string_view data) override {
    if (stream.chunked) output.append(fmt::format("{:x}\r\n", data.size()));
    output.append(data);
    if (stream.chunked) output.append("\r\n");
  }

  void send_end(StreamState& stream, const Fields& trailers) override {
    if (stream.chunked) output.append("0\r\n" + format_fields(trailers));
    if (tunnel_) shut_down_after_output = true;
  }

  bool send_reset(StreamState&) override { return false; }

 private:
  enum class State : uint8_t { head, sized, chunk_size, chunk, chunk_end, trailers, until_close };

  // False when more input is needed.
  bool step() {
    const std::string_view input = input_.view();
    if (state_ == State::sized || state_ == State::chunk || state_ == State::until_close) {
      take_data(input.substr(0, remaining_));
      return true;
    }
    const bool block =
        state_ == State::head || (state_ == State::trailers && !input.starts_with("\r\n"));
    const std::string_view marker = block ? "\r\n\r\n" : "\r\n";
    const size_t at = input.find(marker);
    if (at == std::string_view::npos) return false;
    const std::string text(input.substr(0, at + marker.size()));
    input_.drop(text.size());
    if (state_ == State::head) {
      take_head(text);
    } else if (state_ == State::chunk_size) {
      const auto size = base::parse_number(text.substr(0, at), 16);
      expect_syntax(size.has_value(), text);
      remaining_ = *size;
      state_ = remaining_ ? State::chunk : State::trailers;
    } else if (state_ == State::chunk_end) {
      expect_syntax(at == 0, text);
      state_ = State::chunk_size;
    } else {
      current_->trailers = parse_fields(text);
      finish();
    }
    return true;
  }

  void take_data(std::string_view data) {
    current_->data += data;
    input_.drop(data.size());
    remaining_ -= data.size();
    if (remaining_ > 0) return;
    if (state_ == State::sized) {
      finish();
    } else {
      state_ = State::chunk_end;
    }
  }

  void take_head(std::string_view text) {
    Head head{.raw = std::string(text)};
    auto line = take_line(text);
    const auto first = base::take_until(line, ' ');
    const auto second = base::take_until(line, ' ');
    head.fields = parse_fields(text);
    if (role_ == Role::server) {
      expect_syntax(line == "HTTP/1.1" && head.fields.all("host").size() == 1, head.raw);
      head.method = first;
      head.target = second;
      current_ = std::make_shared<StreamState>(StreamState{.request = head, .heads = {head}});
      begin_body(head);
      on_request(current_);
      return;
    }
    expect_syntax(first.starts_with("HTTP/1.") && !awaiting_.empty(), head.raw);
    head.status = base::parse_number<int>(second).value_or(0);
    current_ = awaiting_.front();
    current_->heads.push_back(head);
    if (head.status < 200 && head.status != 101) return;
    awaiting_.pop_front();
    if (head.status == 101) {
      begin_tunnel();
    } else if (has_no_body(*current_, head)) {
      finish();
    } else {
      begin_body(head);
    }
  }

  void begin_body(const Head& head) {
    if (head.fields.has("transfer-encoding")) {
      expect_syntax(head.fields["transfer-encoding"] == "chunked", head.raw);
      expect_syntax(!head.fields.has("content-length"), head.raw);
      state_ = State::chunk_size;
    } else if (head.fields.has("content-length")) {
      const auto length = base::parse_number(head.fields["content-length"]);
      expect_syntax(length.has_value(), head.raw);
      remaining_ = *length;
      state_ = State::sized;
      if (remaining_ == 0) finish();
    } else if (role_ == Role::client) {
      read_until_close();
    } else {
      finish();
    }
  }

  void begin_tunnel() {
    tunnel_ = true;
    current_->ended = false;
    read_until_close();
  }

  void read_until_close() {
    state_ = State::until_close;
    remaining_ = SIZE_MAX;
  }

  void finish() {
    current_->ended = true;
    state_ = State::head;
  }

  Role role_;
  State state_ = State::head;
  ByteQueue input_;
  size_t remaining_ = 0;
  bool tunnel_ = false;
  SharedStream current_;
  std::deque<SharedStream> awaiting_;  // Requests whose final response has not begun.
};

}  // namespace

std::unique_ptr<Codec> make_http1_codec(Role role) {
  return std::make_unique<Http1Codec>(role);
}

}  // namespace harness
