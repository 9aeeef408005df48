#include "capped.hpp"

using namespace harness;

namespace {

// What `sidestep check` says against the config.
std::string refusal_of(const std::string& yaml) {
  const TempDir folder;
  const auto cap = can_cap_memory ? std::to_string(256 * mebibyte) : "unlimited";
  const Finished check = run({"prlimit", "--data=" + cap, program("sidestep"), "check", "--config",
                              folder.write("big.yaml", yaml)});
  BOOST_TEST(check.status == 1, check.err);
  return check.err;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(config_limits)

BOOST_AUTO_TEST_CASE(size) {
  CHECK_CONTAINS(refusal_of(std::string(4 * mebibyte + 1, '#')), "larger than 4 MiB");
  CHECK_CONTAINS(refusal_of(std::string(4 * mebibyte, '[')), "opening brackets");
}

BOOST_AUTO_TEST_CASE(nesting) {
  CHECK_CONTAINS(refusal_of(std::string(33, '[') + std::string(33, ']')), "nested more than 32");
  // The most that yaml-cpp is allowed to see.
  CHECK_CONTAINS(refusal_of(std::string(can_cap_memory ? 500'000 : 50'000, '[')), "nested");
}

BOOST_AUTO_TEST_CASE(aliases) {
  std::string yaml = "x-0: &a0 {a: b}\n";
  for (int level = 1; level < 30; ++level) {
    yaml += fmt::format("x-{0}: &a{0} {{a: *a{1}, b: *a{1}, <<: *a{1}}}\n", level, level - 1);
  }
  CHECK_CONTAINS(refusal_of(yaml), "with its aliases written out");
  CHECK_CONTAINS(refusal_of("a: &a [*a]"), "inside the value that it stands for");
}

BOOST_AUTO_TEST_SUITE_END()
