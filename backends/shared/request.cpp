#include "shared/request.hpp"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/keyvalq_struct.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <utility>

#include "base/text.hpp"

namespace sidestep::sample {
namespace {

std::string_view or_empty(const char* text) {
  return text ? text : "";
}

std::optional<std::string> find_field(const std::string& form, const char* name) {
  evkeyvalq fields{};
  const base::Owned<evkeyvalq, evhttp_clear_headers> cleared(&fields);
  if (evhttp_parse_query_str(form.c_str(), &fields) != 0) {
    throw BadRequest("Parameters must look like name=value.");
  }
  // A decoded NUL would cut a value short.
  if (form.find("%00") != form.npos) throw BadRequest("Parameters must not hold %00.");
  const char* value = evhttp_find_header(&fields, name);
  return value ? std::optional<std::string>(value) : std::nullopt;
}

// A reply under way. It belongs to whichever of its two callbacks evhttp calls next.
struct PieceWriter {
  evhttp_request* request;
  std::function<std::string()> next;

  static void write(evhttp_connection* connection, void* self) {
    auto& writer = *static_cast<PieceWriter*>(self);
    const std::string piece = writer.next();
    if (piece.empty()) return finish(connection, self);
    const base::Owned<evbuffer, evbuffer_free> buffer(evbuffer_new());
    evbuffer_add(buffer.get(), piece.data(), piece.size());
    evhttp_send_reply_chunk_with_cb(writer.request, buffer.get(), write, self);
  }

  static void finish(evhttp_connection* connection, void* self) {
    const std::unique_ptr<PieceWriter> writer(static_cast<PieceWriter*>(self));
    evhttp_connection_set_closecb(connection, nullptr, nullptr);
    evhttp_send_reply_end(writer->request);  // If the client has left, this frees the request.
  }
};

}  // namespace

std::string_view Request::path() const {
  return or_empty(evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request_)));
}

std::string_view Request::header(const char* name) const {
  return or_empty(evhttp_find_header(evhttp_request_get_input_headers(request_), name));
}

std::string_view Request::cookie(std::string_view name) const {
  for (auto cookies = header("Cookie"); !cookies.empty();) {
    auto pair = base::trim(base::take_until(cookies, ';'));
    if (base::take_until(pair, '=') == name) return pair;
  }
  return {};
}

unsigned Request::number(const char* name, Range range) const {
  const auto query = or_empty(evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request_)));
  auto text = find_field(std::string(query), name);
  if (!text) {
    evbuffer* body = evhttp_request_get_input_buffer(request_);
    std::string form(evbuffer_get_length(body), '\0');
    evbuffer_copyout(body, form.data(), form.size());
    text = find_field(form, name);
  }
  const auto number = text ? base::parse_number<unsigned>(*text) : range.fallback;
  if (number && *number <= range.most) return *number;
  throw BadRequest(fmt::format("{} must be a whole number from 0 to {}.", name, range.most));
}

void Request::add_header(const char* name, const std::string& value) {
  evhttp_add_header(evhttp_request_get_output_headers(request_), name, value.c_str());
}

void Request::reply(int status, const char* type, std::string_view body) {
  readable_.reset();
  on_hang_up_ = nullptr;
  add_header("Content-Type", type);
  add_header("Content-Length", std::to_string(body.size()));
  // evhttp would send a body even to HEAD, and so spoil the connection.
  if (!is_head())
    evbuffer_add(evhttp_request_get_output_buffer(request_), body.data(), body.size());
  evhttp_send_reply(request_, status, nullptr, nullptr);
}

void Request::reply_busy(const std::string& reason) {
  add_header("Retry-After", "1");
  reply(503, plain_text, reason + '\n');
}

void Request::reply_in_pieces(const char* type, std::function<std::string()> next) {
  add_header("Content-Type", type);
  // To keep an HTTP/1.0 connection alive, evhttp would announce a length of 0.
  if (base::equals_ignoring_case(header("Connection"), "keep-alive")) {
    evhttp_remove_header(evhttp_request_get_input_headers(request_), "Connection");
  }
  evhttp_send_reply_start(request_, 200, nullptr);
  if (is_head()) return evhttp_send_reply_end(request_);
  evhttp_connection* connection = evhttp_request_get_connection(request_);
  auto* writer = new PieceWriter{request_, std::move(next)};
  evhttp_connection_set_closecb(connection, PieceWriter::finish, writer);
  PieceWriter::write(connection, writer);
}

// evhttp stops reading while it waits for a reply, so it would never notice.
void Request::on_hang_up(std::function<void()> callback) {
  on_hang_up_ = std::move(callback);
  bufferevent* socket = evhttp_connection_get_bufferevent(evhttp_request_get_connection(request_));
  const auto check = [](evutil_socket_t fd, short, void* self) {
    static_cast<Request*>(self)->check_for_hang_up(fd);
  };
  readable_.reset(
      event_new(bufferevent_get_base(socket), bufferevent_getfd(socket), EV_READ, check, this));
  event_add(readable_.get(), nullptr);
}

void Request::check_for_hang_up(evutil_socket_t socket) {
  char pipelined = 0;
  if (recv(socket, &pipelined, 1, MSG_PEEK) <= 0) std::exchange(on_hang_up_, nullptr)();
}

}  // namespace sidestep::sample
