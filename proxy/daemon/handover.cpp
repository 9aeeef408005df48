#include "daemon/handover.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include "base/text.hpp"

namespace sidestep::daemon {

bool send_packet(int channel, Packet kind, std::string_view text) {
  const std::string packet = static_cast<char>(kind) + std::string(text.substr(0, 60'000));
  return send(channel, packet.data(), packet.size(), MSG_NOSIGNAL) > 0;
}

std::vector<int> Handover::descriptors() const {
  std::vector<int> all = elders;
  all.push_back(channel);
  for (const Socket& socket : sockets) all.push_back(socket.fd);
  return all;
}

// A record is its kind and three fields, each ended by a zero byte.
std::string Handover::encode() const {
  std::string text;
  const auto record = [&](std::string_view kind, const auto& first, std::string_view second = {},
                          std::string_view third = {}) {
    text += fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}", '\0', kind, first, second, third);
  };
  record("channel", channel);
  for (const int elder : elders) record("elder", elder);
  for (const Socket& socket : sockets) {
    record("socket", socket.fd, socket.key, socket.from_systemd ? "systemd" : "");
  }
  for (const Note& note : notes) {
    record("backend", note.state, note.pool, note.backend);
  }
  return text;
}

Handover Handover::decode(std::string_view text) {
  Handover handover;
  const auto next = [&] { return std::string(base::take_until(text, '\0')); };
  while (!text.empty()) {
    const std::string kind = next();
    const std::vector fields{next(), next(), next()};
    const int fd = base::parse_number<int>(fields[0]).value_or(-1);
    if (kind == "channel") handover.channel = fd;
    if (kind == "elder") handover.elders.push_back(fd);
    if (kind == "socket") handover.sockets.push_back({fd, fields[1], fields[2] == "systemd"});
    if (kind == "backend") handover.notes.push_back({fields[0], fields[1], fields[2]});
  }
  return handover;
}

}  // namespace sidestep::daemon
