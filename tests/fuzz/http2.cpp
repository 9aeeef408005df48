// HTTP/2 from a client, or from a backend if the first line is `backend`, translated to HTTP/1.1.
// nghttp2 gives the fuzzer no guidance, so the input is a script of frames, one a line:
//
//   =NAME VALUE   a field for the next HEADERS, with `^` for a line feed
//   hS, HS        HEADERS on stream S, without and with END_STREAM
//   dSTEXT, DS... DATA, likewise
//   rS            RST_STREAM
//   !STFBYTES     a frame of any type T and flags F
//   aS, xS, pS    the proxy's side ends, resets or pauses the stream

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "forwarding.hpp"
#include "http2/connection.hpp"
#include "unit/http2/frames.hpp"

using namespace sidestep;

namespace {

// The other end of one stream. It holds the codec to the contract in http/stream.hpp.
struct Translator final : http::Responder {
  void head(http::Head& head, bool end) override {
    REQUIRE(paired && !in_body);
    in_body = head.status == 0 ? true : !head.is_interim();
    REQUIRE(is_server == (head.status == 0) && (is_server || head.status >= 100));
    REQUIRE(in_body || !end);
    length = is_server || http::allows_body(head.status) ? head.length : 0;
    transcript.head(head, end);
    heard(end);
  }
  void data(std::string_view bytes, bool end) override {
    REQUIRE(paired && in_body && !input_ended);
    transcript.data(bytes, end);
    heard(end);
  }
  void trailers(http::Head& trailers) override {
    REQUIRE(paired && in_body && !input_ended);
    transcript.trailers(trailers);
    heard(true);
  }
  void reset(http::Reset, std::string_view) override { REQUIRE(std::exchange(paired, false)); }
  void pause(bool) override { REQUIRE(paired); }
  void refuse(http::Fault) override { cancel(); }

  void heard(bool end) {
    const size_t size = transcript.messages.back().body.size();
    REQUIRE(!length || (end ? size == *length : size <= *length));
    input_ended = end;
    paired = !(input_ended && output_ended);
  }
  void speak() {
    if (!paired || std::exchange(output_ended, true)) return;
    http::Head head{.method = "POST", .target = "/", .status = is_server ? 200U : 0U};
    stream->head(head, false);
    stream->data("body", true);
    paired = !input_ended;
  }
  void cancel() {
    if (std::exchange(paired, false)) stream->reset(http::Reset::cancelled);
  }

  http::Stream* stream = nullptr;
  test::Transcript transcript;
  std::optional<uint64_t> length;
  bool is_server = false;
  bool paired = true;
  bool in_body = false;
  bool input_ended = false;
  bool output_ended = false;
};

class Script final : http::Service, http2::Connection::Owner {
 public:
  explicit Script(bool is_backend) {
    if (is_backend) {
      connection_.emplace(static_cast<Owner&>(*this), false, "backend");
      connection_->set_connected();
      for (int i = 0; i < 2; ++i) {
        Translator& translator = translators_.emplace_back();
        translator.stream = &connection_->open(translator);
        translator.speak();
      }
    } else {
      connection_.emplace(static_cast<Owner&>(*this), static_cast<Service&>(*this), http::Peer{});
      feed(http2::Connection::preface);
    }
    feed(test::frame(test::Frame::settings, 0, 0, {}));
  }

  void play(char verb, uint8_t index, std::string_view text) {
    using test::Frame;
    const auto id = static_cast<uint8_t>(index == 7 ? 0 : 2 * index + 1);
    const uint8_t end = verb < 'a' ? test::end_stream : 0;
    switch (base::lower(verb)) {
      case 'h': return feed(frame(Frame::headers, end | test::end_headers, id, take_block()));
      case 'd': return feed(frame(Frame::data, end, id, text));
      case 'r': return feed(frame(Frame::reset, 0, id, {"\0\0\0\7", 4}));
      case '!':
        if (text.size() < 2) return;
        return feed(frame(Frame(text[0] & 15), text[1], id, take_block().append(text.substr(2))));
      default: break;
    }
    if (index >= translators_.size() || !translators_[index].paired) return;
    if (verb == 'a') translators_[index].speak();
    if (verb == 'x') translators_[index].cancel();
    if (verb == 'p') translators_[index].stream->pause(text.empty());
  }

  void add_field(std::string line) {
    std::ranges::replace(line, '^', '\n');
    std::string_view value = line;
    const auto name = base::take_until(value, ' ');
    block_ += test::literal(name, value);
  }

  void finish() {
    connection_->lose(http::Reset::closed, {});
    for (const Translator& translator : translators_) {
      REQUIRE(!translator.paired);
      test::check_forwarding(translator.transcript);
    }
  }

 private:
  std::string take_block() { return std::exchange(block_, {}); }

  void feed(std::string_view bytes) {
    base::Buffer out;
    alive_ = alive_ && connection_->consume(bytes) && connection_->produce(out, 1 << 16);
  }

  http::Responder& open(http::Stream& client, const http::Peer&) override {
    Translator& translator = translators_.emplace_back();
    translator.stream = &client;
    translator.is_server = true;
    return translator;
  }
  void output_ready() override {}

  std::deque<Translator> translators_;
  std::optional<http2::Connection> connection_;
  std::string block_;
  bool alive_ = true;
};

}  // namespace

FUZZ(input) {
  const std::string text = test::stretched(input);
  Script script(text.starts_with("backend\n"));
  for (std::string_view rest = text; !rest.empty();) {
    const auto line = base::take_until(rest, '\n');
    if (line.starts_with('=')) {
      script.add_field(std::string(line.substr(1)));
    } else if (line.size() >= 2) {
      script.play(line[0], line[1] & 7, line.substr(2));
    }
  }
  script.finish();
}
