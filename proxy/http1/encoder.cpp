#include "http1/encoder.hpp"

#include <charconv>

#include "http/rules.hpp"

namespace sidestep::http1 {
namespace {

using base::put;

// Room for the head's own text and for every fixed piece that is written around it.
char* reserve_head(base::Buffer& out, const http::Head& head, size_t more) {
  size_t size = 256 + more + head.method.size() + head.target.size() + head.authority.size() +
                head.reason.size() + head.upgrade.size();
  for (const auto& field : head.fields) size += field.name.size() + field.value.size() + 4;
  return out.reserve(size);
}

char* put_number(char* at, uint64_t number, int radix = 10) {
  return std::to_chars(at, at + 20, number, radix).ptr;
}

char* put_field(char* at, std::string_view name, std::string_view value) {
  return put(put(put(put(at, name), ": "), value), "\r\n");
}

char* put_fields(char* at, const http::Head& head) {
  for (const auto& field : head.fields) at = put_field(at, field.name, field.value);
  if (head.upgrade.empty()) return at;
  return put_field(put(at, "Connection: Upgrade\r\n"), "Upgrade", head.upgrade);
}

char* put_length(char* at, uint64_t length) {
  return put(put_number(put(at, "Content-Length: "), length), "\r\n");
}

// HTTP/2 can have both a length and trailers. Here the trailers need chunks, and the length goes.
bool needs_chunks(const http::Head& head, bool wants_trailers) {
  return !head.length || (head.version == http::Version::http2 &&
                          (wants_trailers || head.find(http::Name::trailer) != nullptr));
}

constexpr std::string_view chunked_field = "Transfer-Encoding: chunked\r\n";

}  // namespace

void Encoder::request(base::Buffer& out, const http::Head& head, bool end,
                      std::string_view default_host) {
  char* at = reserve_head(out, head, default_host.size());
  at = put(put(put(put(at, head.method), " "), head.target), " HTTP/1.1\r\n");
  at = put_field(at, "Host", head.authority.empty() ? default_host : head.authority);
  at = put_fields(at, head);
  if (head.find(http::Name::te)) at = put(at, "Connection: TE\r\n");
  framing_ = !end && needs_chunks(head, false) ? Framing::chunked : Framing::plain;
  if (framing_ == Framing::chunked) {
    at = put(at, chunked_field);
  } else if (head.length || head.method == "POST" || head.method == "PUT") {
    at = put_length(at, head.length.value_or(0));
  }
  out.commit(put(at, "\r\n"));
}

void Encoder::response(base::Buffer& out, const http::Head& head, bool end, const Asked& asked) {
  char* at = reserve_head(out, head, 0);
  at = put(put_number(put(at, "HTTP/1.1 "), head.status), " ");
  at = put(put(at, head.reason.empty() ? http::reason_phrase(head.status) : head.reason), "\r\n");
  at = put_fields(at, head);
  framing_ = head.status == 101 ? Framing::until_close : Framing::plain;
  if (head.status >= 200) {
    if (asked.is_head || !http::allows_body(head.status)) {
      if (head.length && head.status != 204) at = put_length(at, *head.length);
    } else if (!end && !asked.is_http1_0 && needs_chunks(head, asked.wants_trailers)) {
      framing_ = Framing::chunked;
      at = put(at, chunked_field);
    } else if (end || head.length) {
      at = put_length(at, end ? 0 : *head.length);
    } else {
      framing_ = Framing::until_close;
    }
    if (asked.closing || ends_at_close()) {
      at = put(at, "Connection: close\r\n");
    } else if (asked.is_http1_0) {
      at = put(at, "Connection: keep-alive\r\n");
    }
  }
  out.commit(put(at, "\r\n"));
}

std::string_view Encoder::frame(base::Buffer& out, size_t size, bool end) const {
  if (framing_ != Framing::chunked) return {};
  if (size == 0) return end ? "0\r\n\r\n" : "";
  out.commit(put(put_number(out.reserve(22), size, 16), "\r\n"));
  return end ? "\r\n0\r\n\r\n" : "\r\n";
}

void Encoder::trailers(base::Buffer& out, const http::Head& trailers) const {
  if (framing_ != Framing::chunked) return;
  out.commit(put(put_fields(put(reserve_head(out, trailers, 0), "0\r\n"), trailers), "\r\n"));
}

}  // namespace sidestep::http1
