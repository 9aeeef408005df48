#include "base/cpus.hpp"

#include <sched.h>

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

namespace {

// A folder that stands for `/`.
struct CgroupTree {
  std::string root = std::filesystem::temp_directory_path() / "sidestep-cpus-XXXXXX";

  CgroupTree() { BOOST_REQUIRE(mkdtemp(root.data())); }
  ~CgroupTree() {
    std::error_code ignored;
    std::filesystem::remove_all(root, ignored);
  }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text << '\n';
  }
  unsigned quota() const { return sidestep::base::cgroup_cpu_quota(root).value_or(0); }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(cpus)

BOOST_FIXTURE_TEST_CASE(the_tightest_version_2_quota_counts_rounded_up, CgroupTree) {
  BOOST_TEST(quota() == 0U);
  write("/proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw");
  write("/proc/self/cgroup", "0::/a.slice/b.service");
  write("/sys/fs/cgroup/a.slice/b.service/cpu.max", "max 100000");
  write("/sys/fs/cgroup/other.slice/cpu.max", "100000 100000");
  BOOST_TEST(quota() == 0U);
  write("/sys/fs/cgroup/a.slice/b.service/cpu.max", "800000 100000");
  BOOST_TEST(quota() == 8U);
  write("/sys/fs/cgroup/a.slice/cpu.max", "250000 100000");
  BOOST_TEST(quota() == 3U);
  write("/sys/fs/cgroup/cpu.max", "5000 100000");
  BOOST_TEST(quota() == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_version_1_container_sees_only_its_own_cgroup, CgroupTree) {
  write("/proc/self/mountinfo",
        "36 35 0:31 /docker/c1 /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
        "37 35 0:32 /docker/c2 /neighbour ro - cgroup cgroup rw,cpu,cpuacct\n"
        "38 35 0:32 /docker/c1 /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct");
  write("/proc/self/cgroup", "5:cpuset:/elsewhere\n4:cpu,cpuacct:/docker/c1\n0::/");
  write("/neighbour/cpu.cfs_period_us", "50000");
  write("/neighbour/cpu.cfs_quota_us", "50000");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  BOOST_TEST(quota() == 0U);
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000");
  BOOST_TEST(quota() == 2U);
}

BOOST_AUTO_TEST_CASE(affinity_limits_the_count) {
  unsigned count = 0;
  std::thread([&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) count = sidestep::base::usable_cpus();
  }).join();
  BOOST_TEST(count == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
