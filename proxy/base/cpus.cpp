#include "base/cpus.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace sidestep::base {
namespace {

// One mounted cgroup hierarchy that can hold CPU quotas.
struct CgroupMount {
  bool v2 = false;
  std::filesystem::path top;  // The cgroup that the mount point shows; not `/` in many containers.
  std::filesystem::path point;
};

bool lists_cpu(const std::string& controllers) {
  return ("," + controllers + ",").find(",cpu,") != std::string::npos;
}

// A line of /proc/self/mountinfo: `ID PARENT DEVICE TOP POINT ... - TYPE SOURCE OPTIONS`.
std::optional<CgroupMount> parse_cgroup_mount(const std::string& line) {
  std::istringstream fields(line);
  std::string skipped, top, point, type, options;
  fields >> skipped >> skipped >> skipped >> top >> point;
  while (fields >> skipped && skipped != "-") continue;
  fields >> type >> skipped >> options;
  if (type != "cgroup2" && !(type == "cgroup" && lists_cpu(options))) return std::nullopt;
  return CgroupMount{type == "cgroup2", top, point};
}

// From lines of `ID:CONTROLLERS:PATH`, where version 2 lists no controllers.
std::filesystem::path own_cgroup(const std::string& root, bool v2) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, controllers, path;
       getline(file, id, ':') && getline(file, controllers, ':') && getline(file, path);) {
    if (v2 ? controllers.empty() : lists_cpu(controllers)) return path;
  }
  return "/";
}

// No quota is `max` in version 2, which leaves `quota` at 0, and -1 in version 1.
std::optional<unsigned> quota_in(const std::filesystem::path& folder, bool v2) {
  int64_t quota = 0;
  int64_t period = 0;
  if (v2) {
    std::ifstream(folder / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>((quota + period - 1) / period);
}

}  // namespace

std::optional<unsigned> cgroup_cpu_quota(const std::string& root) {
  std::optional<unsigned> tightest;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; getline(mounts, line);) {
    const auto mount = parse_cgroup_mount(line);
    if (!mount) continue;
    const auto below = own_cgroup(root, mount->v2).lexically_relative(mount->top);
    if (below.empty() || *below.begin() == "..") continue;  // It shows some other part of the tree.
    std::filesystem::path folder = root;
    for (const auto& step : mount->point / below) {
      folder += "/" + step.string();
      const auto quota = quota_in(folder, mount->v2);
      if (quota && (!tightest || *quota < *tightest)) tightest = quota;
    }
  }
  return tightest;
}

unsigned usable_cpus() {
  std::array<cpu_set_t, 8> mask{};  // Room for the 8,192 CPUs that Linux can be built for.
  sched_getaffinity(0, sizeof mask, mask.data());
  const auto allowed = static_cast<unsigned>(std::max(1, CPU_COUNT_S(sizeof mask, mask.data())));
  return std::min(allowed, cgroup_cpu_quota().value_or(allowed));
}

}  // namespace sidestep::base
