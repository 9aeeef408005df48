#include "net/resolver.hpp"

#include <ares.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "net/socket_address.hpp"

namespace sidestep::net {
namespace {

Resolver::Answer to_answer(const ares_addrinfo& found) {
  Resolver::Answer answer;
  int ttl = INT32_MAX;
  for (const auto* alias = found.cnames; alias; alias = alias->next)
    ttl = std::min(ttl, alias->ttl);
  for (const auto* node = found.nodes; node; node = node->ai_next) {
    SocketAddress address;
    std::memcpy(&address.storage, node->ai_addr, node->ai_addrlen);
    answer.addresses.push_back(address.ip());
    ttl = std::min(ttl, node->ai_ttl);
  }
  auto& addresses = answer.addresses;
  std::ranges::sort(addresses, {}, [](const base::Ip& ip) { return std::pair(!ip.is_v4(), ip); });
  addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
  answer.lifetime = std::chrono::seconds(ttl);
  return answer;
}

void deliver_answer(void* context, int status, int, ares_addrinfo* result) {
  const std::unique_ptr<Resolver::Callback> callback(static_cast<Resolver::Callback*>(context));
  const std::unique_ptr<ares_addrinfo, void (*)(ares_addrinfo*)> found(result, ares_freeaddrinfo);
  if (status == ARES_EDESTRUCTION) return;
  if (status == ARES_SUCCESS && !found->nodes) status = ARES_ENODATA;
  (*callback)(status == ARES_SUCCESS ? to_answer(*found)
                                     : Resolver::Answer{.error = ares_strerror(status)});
}

}  // namespace

Resolver::Resolver(Loop& loop, const std::vector<base::Address>& servers)
    : loop_(loop), timer_(loop, [this] { process(ARES_SOCKET_BAD, ARES_SOCKET_BAD); }) {
  ares_options options{};
  options.timeout = 1000;
  options.tries = 2;
  options.sock_state_cb_data = this;
  options.sock_state_cb = [](void* self, int fd, int reading, int writing) {
    static_cast<Resolver*>(self)->watch(fd, reading != 0, writing != 0);
  };
  int status = ares_init_options(&channel_, &options,
                                 ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES | ARES_OPT_SOCK_STATE_CB);
  if (status == ARES_SUCCESS && !servers.empty()) {
    std::string list;
    for (const auto& server : servers) list += (list.empty() ? "" : ",") + server.text();
    status = ares_set_servers_ports_csv(channel_, list.c_str());
    if (status != ARES_SUCCESS) ares_destroy(channel_);
  }
  if (status != ARES_SUCCESS) {
    throw std::runtime_error(std::string("cannot set up DNS: ") + ares_strerror(status));
  }
}

Resolver::~Resolver() {
  ares_destroy(channel_);
}

void Resolver::resolve(const std::string& name, Callback callback) {
  const ares_addrinfo_hints hints{
      .ai_flags = ARES_AI_NOSORT, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
  ares_getaddrinfo(channel_, name.c_str(), nullptr, &hints, deliver_answer,
                   new Callback(std::move(callback)));
  restart_timer();
}

void Resolver::watch(int fd, bool reading, bool writing) {
  watches_.erase(fd);
  if (reading) {
    watches_[fd].reading.emplace(loop_, fd, Watch::For::reading,
                                 [this, fd] { process(fd, ARES_SOCKET_BAD); });
  }
  if (writing) {
    watches_[fd].writing.emplace(loop_, fd, Watch::For::writing,
                                 [this, fd] { process(ARES_SOCKET_BAD, fd); });
  }
}

void Resolver::process(int readable, int writable) {
  ares_process_fd(channel_, readable, writable);
  restart_timer();
}

void Resolver::restart_timer() {
  timeval storage{};
  if (const timeval* const wait = ares_timeout(channel_, nullptr, &storage)) {
    timer_.start(std::chrono::seconds(wait->tv_sec) + std::chrono::microseconds(wait->tv_usec));
  }
}

}  // namespace sidestep::net
