#include "http1/decoder.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "http/rules.hpp"
#include "http1/head_parser.hpp"

namespace sidestep::http1 {
namespace {

using http::Fault;
using Kind = Event::Kind;

constexpr size_t max_chunk_line = 4096;

Event fail(Fault fault) {
  return {.kind = Kind::fault, .fault = fault};
}

// The offset just past the first blank line, or 0. A bare LF counts, for the parser to refuse.
size_t find_blank_line(std::string_view text, size_t from) {
  while ((from = text.find('\n', from)) != text.npos) {
    const auto rest = text.substr(++from);
    if (rest.starts_with("\r\n")) return from + 2;
    if (rest.starts_with('\n')) return from + 1;
  }
  return 0;
}

// Splits `http://host/path`, the form that clients send to a forward proxy.
bool settle_absolute_target(http::Head& head) {
  const auto scheme_end = head.target.find("://");
  if (scheme_end == head.target.npos) return true;
  const auto scheme = head.target.substr(0, scheme_end);
  const auto rest = head.target.substr(scheme_end + 3);
  head.authority = rest.substr(0, rest.find_first_of("/?"));
  head.target = rest.substr(head.authority.size());
  if (!head.target.starts_with('/')) head.target = head.text.join({"/", head.target});
  return http::has_token("http,https", scheme) && !head.authority.empty();
}

std::optional<uint16_t> keep_alive_timeout(std::string_view parameters) {
  while (!parameters.empty()) {
    auto value = base::take_until(parameters, ',');
    if (base::equals_ignoring_case(base::trim(base::take_until(value, '=')), "timeout")) {
      return base::parse_number<uint16_t>(base::trim(value));
    }
  }
  return std::nullopt;
}

}  // namespace

Event Decoder::next(std::string_view& input, http::Head& head) {
  while (!input.empty()) {
    switch (state_) {
      case State::head: return read_head(input, head);
      case State::trailers: return read_trailers(input, head);
      case State::sized:
      case State::chunk_data: return read_counted(input);
      case State::until_close: return {.kind = Kind::data, .data = std::exchange(input, {})};
      default:
        if (!read_chunk_framing(input.front())) return fail(Fault::malformed);
        input.remove_prefix(1);
    }
  }
  return {};
}

Event Decoder::read_lines(std::string_view& input, http::Head& head, bool as_request) {
  const size_t held = partial_.size();
  auto text = input.substr(0, http::max_head_size - held);
  if (held > 0) {
    partial_.append(text);
    text = partial_.view();
  }
  const size_t size = find_blank_line(text, held > 2 ? held - 2 : 0);
  if (size == 0) {
    if (text.size() == http::max_head_size) return fail(Fault::too_large);
    if (held == 0) partial_.append(text);
    input = {};
    return {};
  }
  input.remove_prefix(size - held);
  text = text.substr(0, size);
  if (held > 0 || role_ == Role::requests) text = head.text.keep(text);
  partial_.clear();
  if (!(as_request ? parse_request : parse_response)(text, head)) return fail(Fault::malformed);
  if (head.fields.size() > http::max_fields) return fail(Fault::too_large);
  return {.kind = Kind::head};
}

Event Decoder::read_head(std::string_view& input, http::Head& head) {
  const bool is_request = role_ == Role::requests;
  if (partial_.empty()) {
    // RFC 9112 §2.2: old clients send a line break after a body.
    while (input.starts_with('\r') || input.starts_with('\n')) input.remove_prefix(1);
    if (input.empty()) return {};
    // Refuse another protocol now, since its blank line may never come.
    const auto first = static_cast<uint8_t>(input.front());
    if (is_request ? first <= ' ' || first > '~' : first != 'H') return fail(Fault::malformed);
  }
  if (const Event event = read_lines(input, head, is_request); event.kind != Kind::head) {
    return event;
  }

  bool chunked = false;
  keep_alive_.reset();
  for (const http::Field& field : head.fields) {
    if (field.id == http::Name::keep_alive) keep_alive_ = keep_alive_timeout(field.value);
    if (field.id != http::Name::transfer_encoding) continue;
    if (chunked || head.version == http::Version::http1_0) return fail(Fault::malformed);
    if (!base::equals_ignoring_case(field.value, "chunked")) return fail(Fault::unsupported);
    chunked = true;
  }
  if (is_request && !head.target.starts_with('/') && !settle_absolute_target(head)) {
    return fail(Fault::malformed);
  }
  if (!http::settle_fields(head) || (chunked && head.length)) return fail(Fault::malformed);
  return choose_framing(head, chunked);
}

// RFC 9112 §6.3.
Event Decoder::choose_framing(http::Head& head, bool chunked) {
  const bool is_request = role_ == Role::requests;
  if (head.status == 101) {
    tunnel();
  } else if (!is_request && (bodiless_ || !http::allows_body(head.status))) {
    return {.kind = Kind::head, .end = !head.is_interim()};
  } else if (chunked) {
    state_ = State::chunk_start;
  } else if (head.length.value_or(0) > 0) {
    state_ = State::sized;
    remaining_ = *head.length;
  } else if (is_request || head.length) {
    return {.kind = Kind::head, .end = true};
  } else {
    state_ = State::until_close;
    head.closing = true;
  }
  if (is_request) head.upgrade = {};  // Only a request without a body can become a tunnel.
  return {.kind = Kind::head};
}

Event Decoder::read_counted(std::string_view& input) {
  const auto data = input.substr(0, std::min<uint64_t>(remaining_, input.size()));
  input.remove_prefix(data.size());
  return {.kind = Kind::data, .end = skip(data.size()), .data = data};
}

bool Decoder::skip(size_t count) {
  remaining_ -= count;
  const bool end = remaining_ == 0 && state_ == State::sized;
  if (remaining_ == 0) state_ = end ? State::head : State::chunk_cr;
  return end;
}

bool Decoder::read_chunk_framing(char byte) {
  if (++chunk_line_size_ > max_chunk_line) return false;
  const auto go = [this](State state) {
    state_ = state;
    return true;
  };
  switch (state_) {
    case State::chunk_start:
    case State::chunk_size:
      if (const auto digit = base::parse_number<uint8_t>({&byte, 1}, 16)) {
        if (remaining_ >> 59 != 0) return false;
        remaining_ = remaining_ * 16 + *digit;
        return go(State::chunk_size);
      }
      if (state_ == State::chunk_start) return false;
      [[fallthrough]];
    case State::chunk_space:
      if (byte == ' ' || byte == '\t') return go(State::chunk_space);
      if (byte == ';') return go(State::chunk_extension);
      return byte == '\r' && go(State::chunk_size_lf);
    case State::chunk_extension:
      if (byte == '\r') return go(State::chunk_size_lf);
      return byte == '\t' || static_cast<uint8_t>(byte) >= ' ';
    case State::chunk_size_lf:
      chunk_line_size_ = 0;
      return byte == '\n' && go(remaining_ > 0 ? State::chunk_data : State::trailers);
    case State::chunk_cr: return byte == '\r' && go(State::chunk_lf);
    default: return byte == '\n' && go(State::chunk_start);
  }
}

Event Decoder::read_trailers(std::string_view& input, http::Head& head) {
  if (partial_.empty() && input.starts_with("\r\n")) {
    input.remove_prefix(2);
  } else {
    // With a start line in front, trailers are a head.
    if (partial_.empty()) partial_.append("HTTP/1.1 200 \r\n");
    if (const Event event = read_lines(input, head, false); event.kind != Kind::head) return event;
    http::settle_trailers(head);
  }
  state_ = State::head;
  return {.kind = head.fields.empty() ? Kind::data : Kind::trailers, .end = true};
}

}  // namespace sidestep::http1
