#include "harness/traffic.hpp"

#include "harness/wait.hpp"

namespace harness {

std::string answerers(const Daemon& daemon, size_t count, const Message& request) {
  std::string names;
  while (count-- > 0) names += fetch(daemon.address(), request).body;
  return names;
}

std::vector<Stream> send_and_hold(Proxy& proxy, size_t count, const Message& request) {
  const size_t goal = proxy.delivered() + count;
  std::vector<Stream> streams;
  while (streams.size() < count) streams.push_back(proxy.send(request));
  if (!eventually([&] { return proxy.delivered() >= goal; })) {
    throw std::runtime_error("not every request reached a backend");
  }
  return streams;
}

std::string cookie_set_by(const Message& answer) {
  const std::string line = answer.head.fields["set-cookie"];
  return line.substr(0, line.find(';'));
}

}  // namespace harness
