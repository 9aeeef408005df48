#include "http1/head_parser.hpp"

#include <boost/beast/http/basic_parser.hpp>

namespace sidestep::http1 {
namespace {

namespace beast = boost::beast;

// Beast checks the syntax of the head. Framing is the decoder's, as Beast's is too forgiving.
template <bool is_request>
class HeadParser final : beast::http::basic_parser<is_request> {
 public:
  HeadParser(std::string_view text, http::Head& head) : text_(text), head_(head) {}

  bool parse() {
    head_.fields.reserve(24);
    this->header_limit(UINT32_MAX);
    this->skip(true);
    beast::error_code error;
    const size_t used = this->put(boost::asio::const_buffer(text_.data(), text_.size()), error);
    return !error && used == text_.size();
  }

 private:
  using Text = beast::string_view;
  using Error = beast::error_code;

  static std::string_view view(Text text) { return {text.data(), text.size()}; }
  void set_version(int version) {
    head_.version = version == 10 ? http::Version::http1_0 : http::Version::http1_1;
  }

  void on_request_impl(beast::http::verb, Text method, Text target, int version, Error&) override {
    head_.method = view(method);
    head_.target = view(target);
    set_version(version);
  }
  void on_response_impl(int status, Text reason, int version, Error&) override {
    head_.status = static_cast<unsigned>(status);
    head_.reason = view(reason);
    set_version(version);
  }
  void on_field_impl(beast::http::field, Text name, Text value, Error& error) override {
    // Beast joins a folded line in storage of its own, or skips the fold if the line was empty.
    const char* const colon = name.data() + name.size();
    const std::less<> before;
    if (before(value.data(), colon) || before(text_.data() + text_.size(), value.data()) ||
        (value.data() - colon > 2 && std::find(colon, value.data(), '\n') != value.data())) {
      error = beast::http::error::bad_obs_fold;
      return;
    }
    head_.add(view(name), view(value));
  }

  // The parser stops at the end of the head, so these have nothing to do.
  void on_header_impl(Error&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Error&) override {}
  size_t on_body_impl(Text, Error&) override { return 0; }
  void on_chunk_header_impl(uint64_t, Text, Error&) override {}
  size_t on_chunk_body_impl(uint64_t, Text, Error&) override { return 0; }
  void on_finish_impl(Error&) override {}

  std::string_view text_;
  http::Head& head_;
};

}  // namespace

bool parse_request(std::string_view text, http::Head& head) {
  return HeadParser<true>(text, head).parse();
}

bool parse_response(std::string_view text, http::Head& head) {
  // Servers that send no reason often leave out the space before it too, which Beast insists on.
  constexpr size_t code_end = std::string_view("HTTP/1.1 200").size();
  if (text.size() > code_end && text[code_end] == '\r') {
    text = head.text.join({text.substr(0, code_end), " ", text.substr(code_end)});
  }
  return HeadParser<false>(text, head).parse() && head.status >= 100;
}

}  // namespace sidestep::http1
