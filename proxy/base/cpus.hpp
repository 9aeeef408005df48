#pragma once

#include <optional>
#include <string>

namespace sidestep::base {

// How many CPUs this process can keep busy: those in its affinity mask, or fewer if a cgroup
// quota says so. At least one.
unsigned usable_cpus();

// The tightest CPU quota on this process's cgroup and its ancestors, rounded up to whole CPUs.
// `root` is put before every path that is read.
std::optional<unsigned> cgroup_cpu_quota(const std::string& root = "");

}  // namespace sidestep::base
