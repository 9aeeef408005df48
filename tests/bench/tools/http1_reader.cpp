#include "http1_reader.hpp"

#include <boost/beast/http/basic_parser.hpp>
#include <limits>
#include <optional>
#include <string>

namespace sidestep::bench {

namespace http = boost::beast::http;

template <bool requests>
class Http1Reader<requests>::Parser final : public http::basic_parser<requests> {
 public:
  Parser() {
    this->eager(true);
    this->body_limit(std::numeric_limits<uint64_t>::max());
  }

  Message message;

 private:
  using Text = boost::beast::string_view;
  using Error = boost::beast::error_code;

  void on_request_impl(http::verb method, Text, Text, int, Error&) override {
    message.head_request = method == http::verb::head;
  }
  void on_response_impl(int status, Text, int, Error&) override { message.status = status; }
  size_t on_body_impl(Text body, Error&) override {
    message.body_size += body.size();
    return body.size();
  }
  size_t on_chunk_body_impl(uint64_t, Text body, Error& error) override {
    return on_body_impl(body, error);
  }
  void on_header_impl(Error&) override {
    message.upgrade = this->upgrade();
    message.keep_alive = this->keep_alive();
  }
  void on_field_impl(http::field, Text, Text, Error&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Error&) override {}
  void on_chunk_header_impl(uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}
};

template <bool requests>
struct Http1Reader<requests>::State {
  std::function<void(const Message&)> on_message;
  std::optional<Parser> parser;
  std::string unparsed;
};

template <bool requests>
Http1Reader<requests>::Http1Reader(std::function<void(const Message&)> on_message)
    : state_(std::make_unique<State>()) {
  state_->on_message = std::move(on_message);
}

template <bool requests>
Http1Reader<requests>::~Http1Reader() = default;

template <bool requests>
bool Http1Reader<requests>::feed(std::string_view bytes) {
  auto& [on_message, parser, unparsed] = *state_;
  if (!unparsed.empty()) bytes = unparsed.append(bytes);
  while (!bytes.empty()) {
    if (!parser) parser.emplace();
    boost::beast::error_code error;
    bytes.remove_prefix(parser->put(boost::asio::const_buffer(bytes.data(), bytes.size()), error));
    if (error == http::error::need_more) break;
    if (error) return false;
    if (parser->is_done()) {
      const Message message = parser->message;
      parser.reset();
      on_message(message);
    }
  }
  unparsed = std::string(bytes);
  return true;
}

template <bool requests>
bool Http1Reader<requests>::in_message() const {
  return state_->parser.has_value();
}

template class Http1Reader<true>;
template class Http1Reader<false>;

}  // namespace sidestep::bench
