#include "shared/server.hpp"

#include <event2/bufferevent.h>
#include <event2/thread.h>

#include <csignal>
#include <cstdlib>

#include "base/log.hpp"
#include "base/text.hpp"

namespace sidestep::sample {
namespace {

constexpr ssize_t max_message_part = 65536;

std::string name_instance(const base::Address& address) {
  if (const char* given = std::getenv("SIDESTEP_INSTANCE")) return base::printable(given);
  return address.is_unix() ? address.text() : std::to_string(address.port);
}

// The demo page calls from another port of this machine, which browsers treat as another origin.
void allow_local_pages(Request& request) {
  const auto origin = request.header("Origin");
  if (!origin.starts_with("http://127.0.0.1:") && !origin.starts_with("http://localhost:")) return;
  request.add_header("Access-Control-Allow-Origin", std::string(origin));
  request.add_header("Access-Control-Allow-Credentials", "true");
  request.add_header("Access-Control-Expose-Headers", "X-Instance, Location");
}

// While it sends a reply, evhttp would read and keep all that the client sends.
bufferevent* make_bounded_socket(event_base* loop, void*) {
  bufferevent* socket = bufferevent_socket_new(loop, -1, 0);
  bufferevent_setwatermark(socket, EV_READ, 0, 2 * max_message_part);
  return socket;
}

}  // namespace

Server::Server(Listening listening)
    : listening_(std::move(listening)), instance_(name_instance(listening_.address)) {
  std::signal(SIGPIPE, SIG_IGN);
  evthread_use_pthreads();  // So that other threads may hand results to the loop.
  loop_.reset(event_base_new());
  http_.reset(evhttp_new(loop()));
  evhttp_set_max_headers_size(http_.get(), max_message_part);
  evhttp_set_max_body_size(http_.get(), max_message_part);
  evhttp_set_allowed_methods(http_.get(), UINT16_MAX);
  evhttp_set_bevcb(http_.get(), make_bounded_socket, nullptr);
  const auto on_request = [](evhttp_request* incoming, void* self) {
    static_cast<Server*>(self)->handle(incoming);
  };
  evhttp_set_gencb(http_.get(), on_request, this);
  evhttp_accept_socket(http_.get(), listening_.socket);
}

void Server::run() {
  base::log("listening on {}", listening_.address.text());
  event_base_dispatch(loop());
}

const Server::Route* Server::find_route(std::string path) const {
  if (!routes_.contains(path)) path.replace(path.rfind('/') + 1, path.npos, "*");
  const auto route = routes_.find(path);
  return route == routes_.end() ? nullptr : &route->second;
}

void Server::handle(evhttp_request* incoming) {
  const auto request = std::make_shared<Request>(incoming);
  request->add_header("X-Instance", instance_);
  request->add_header("Cache-Control", "no-store");
  allow_local_pages(*request);

  // sidestep's probe gets what Node gives it: 417, on a connection that stays open.
  const auto expect = request->header("Expect");
  if (!expect.empty() && !base::equals_ignoring_case(expect, "100-continue")) {
    return request->reply(417, plain_text, "");
  }

  const Route* route = find_route(std::string(request->path()));
  if (!route) return request->reply(404, plain_text, "Not found.\n");
  const auto method = evhttp_request_get_command(incoming);
  try {
    if (method == EVHTTP_REQ_POST && route->post) return route->post(request);
    if (method == EVHTTP_REQ_GET || request->is_head()) return route->get(request);
    request->add_header("Allow", route->post ? "GET, HEAD, POST" : "GET, HEAD");
    request->reply(405, plain_text, "Method not allowed.\n");
  } catch (const BadRequest& error) {
    request->reply(400, plain_text, std::string(error.what()) + '\n');
  }
}

}  // namespace sidestep::sample
