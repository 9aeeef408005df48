#pragma once

#include <string>
#include <string_view>
#include <vector>

// A keeper is a small process that stands between the daemon and one child. It is this same
// program, started again under the name `keeper`. It exists because a daemon that gets SIGKILL
// cannot clean up, and the kernel's own help, PR_SET_PDEATHSIG, does not reach grandchildren.
//
// The keeper adopts every orphan below it. When the child exits, or the lifeline (a socket to the
// daemon) closes for whatever reason, it kills and reaps them all. It also passes the child's
// output on, so that a chatty child costs the daemon's loops nothing.
namespace sidestep::net {

struct Command {
  std::string name;                      // Goes before each line of its output.
  std::string directory;                 // Empty: the daemon's.
  std::vector<std::string> words;        // The first is looked up in the child's PATH.
  std::vector<std::string> environment;  // NAME=value, on top of the daemon's.

  // The form in which a keeper reads it from standard input.
  std::string encode() const;
  static Command decode(std::string_view text);
};

inline constexpr std::string_view keeper_name = "keeper";

// The keeper sends two packets on it: the child's pid (0 if there is none), then how it ended.
// SIGTERM to the keeper goes on to the child's process group, which then has time to finish.
inline constexpr int lifeline_fd = 3;

// The keeper's `main`.
int run_keeper();

}  // namespace sidestep::net
