#include "loop.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "channel.hpp"

namespace sidestep::bench {
namespace {

int checked(int result, const char* what) {
  if (result < 0 && errno != EINPROGRESS) {
    throw std::system_error(errno, std::system_category(), what);
  }
  return result;
}

int open_socket() {
  const int fd = checked(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), "socket");
  const int on = 1;
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return fd;
}

sockaddr_in loopback(uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

sockaddr* generic(sockaddr_in& address) {
  return reinterpret_cast<sockaddr*>(&address);
}

}  // namespace

double now_ms() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::milli>(now).count();
}

int connect_to(uint16_t port, const std::string& from) {
  const int fd = open_socket();
  if (!from.empty()) {
    sockaddr_in source{.sin_family = AF_INET, .sin_addr = {inet_addr(from.c_str())}};
    checked(bind(fd, generic(source), sizeof source), "bind");
  }
  auto address = loopback(port);
  checked(connect(fd, generic(address), sizeof address), "connect");
  return fd;
}

Event::Event(Loop& loop, int fd, short what, std::function<void()> callback)
    : callback_(std::move(callback)),
      event_(event_new(
          loop.base(), fd, what,
          [](int, short, void* self) { static_cast<Event*>(self)->callback_(); }, this)) {}

void Event::add_in(double ms) {
  const auto micros = static_cast<long>(std::max(ms, 0.0) * 1000);
  const timeval delay{micros / 1'000'000, micros % 1'000'000};
  event_add(event_.get(), &delay);
}

Loop::Loop(int event_base_flags) : read_buffer_(size_t{256} * 1024) {
  const base::Owned<event_config, event_config_free> config(event_config_new());
  event_config_set_flag(config.get(), event_base_flags);
  base_.reset(event_base_new_with_config(config.get()));
}

Loop::~Loop() = default;

void Loop::retire(Channel& channel) {
  retired_.push_back(&channel);
}

uint16_t Loop::listen(const std::function<void(int fd)>& accepted) {
  const int listener = open_socket();
  auto address = loopback(0);
  socklen_t size = sizeof address;
  checked(bind(listener, generic(address), size), "bind");
  checked(::listen(listener, SOMAXCONN), "listen");
  checked(getsockname(listener, generic(address), &size), "getsockname");
  listeners_.push_back(std::make_unique<Event>(*this, listener, EV_READ | EV_PERSIST, [=] {
    int fd = -1;
    while ((fd = accept4(listener, nullptr, nullptr, SOCK_NONBLOCK)) >= 0) accepted(fd);
  }));
  listeners_.back()->add();
  return ntohs(address.sin_port);
}

void Loop::run() {
  while (event_base_loop(base(), EVLOOP_ONCE) == 0 && !event_base_got_break(base())) {
    for (Channel* channel : retired_) channels_.erase(channel);
    retired_.clear();
  }
}

int run_tool(std::span<char*> arguments, void (*body)(const std::vector<std::string>&)) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    body({arguments.begin() + 1, arguments.end()});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", arguments[0], error.what());
    return 1;
  }
}

}  // namespace sidestep::bench
