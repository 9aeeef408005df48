#pragma once

#include <string>
#include <string_view>
#include <vector>

// How an upgrade goes. The daemon starts its program again, with its sockets left open and
// `handover_variable` naming a descriptor from which to read a Handover. The new process gets ready
// without accepting, and the two then trade the packets below. Until `go`, nothing has changed.
//
// The two are different versions, so this format may only ever gain kinds of record.
namespace sidestep::daemon {

inline constexpr const char* handover_variable = "SIDESTEP_HANDOVER";

// A packet's first byte.
enum class Packet : char {
  started = 'p',  // From the new process, with its pid.
  failed = 'f',   // From the new process, with the reason.
  ready = 'r',    // From the new process.
  go = 'g',       // From the old one, which then keeps the channel open until it exits.
};

bool send_packet(int channel, Packet kind, std::string_view text = {});

struct Handover {
  struct Socket {
    int fd;
    std::string key;
    bool from_systemd;
  };
  // Of a backend that is not simply up.
  struct Note {
    std::string state;  // drained, down or absent.
    std::string pool;
    std::string backend;
  };

  int channel = -1;
  std::vector<int> elders;  // The channels of older processes that are still draining.
  std::vector<Socket> sockets;
  std::vector<Note> notes;

  std::vector<int> descriptors() const;
  std::string encode() const;
  static Handover decode(std::string_view text);
};

}  // namespace sidestep::daemon
