#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace sidestep::net {

enum class Signals : uint8_t { open, blocked };

// Starts `program`, found in PATH, with no shell. It leads a new process group, so a
// terminal's Ctrl-C does not reach it, and it ignores no signal. Its descriptors 0, 1, 2... are
// `descriptors`, and it has no others. Throws with the reason.
pid_t spawn(const std::string& program, const std::vector<std::string>& words,
            const std::vector<int>& descriptors, Signals signals = Signals::open);

// The form that exec takes. It points into `words`.
std::vector<char*> c_strings(const std::vector<std::string>& words);
// A wait status as a phrase, such as "exited with status 1".
std::string describe_end(int status);

}  // namespace sidestep::net
