#include "observe/access_log.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <boost/test/unit_test.hpp>
#include <future>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

namespace {

using namespace sidestep;
using observe::AccessLog;
using observe::LogFile;

std::string path_of(const base::Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.get());
}

std::string read_to_end(const base::Descriptor& file) {
  std::string text;
  std::array<char, 1000> piece{};
  for (ssize_t size = 0; (size = read(file.get(), piece.data(), piece.size())) > 0;) {
    text.append(piece.data(), size);
  }
  return text;
}

// Throws at a line that is torn.
size_t count_distinct_lines(const std::string& text) {
  std::set<std::string> targets;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    targets.insert(nlohmann::json::parse(line)["target"].get<std::string>());
  }
  return targets.size();
}

struct Logs {
  Logs() {
    std::array<int, 2> ends{};
    BOOST_REQUIRE(pipe(ends.data()) == 0);
    reading_end = base::Descriptor(ends[0]);
    writing_end = base::Descriptor(ends[1]);
  }

  std::unique_ptr<AccessLog> open(const std::string& path, size_t workers = 1) const {
    return std::make_unique<AccessLog>(LogFile(path), observe::LogFormat::json, workers, tally);
  }

  void record(const AccessLog& log, size_t worker, size_t count, size_t padding = 0) {
    const auto recorder = log.recorder(worker);
    for (size_t i = 0; i < count; ++i) {
      const std::string target = fmt::format("/{}/{}", ++recorded, std::string(padding, 'x'));
      recorder->record({.method = "GET", .target = target}, {.status = 200});
    }
  }

  // As an old and a new process do, each with two workers.
  void write_from_two_logs(const std::string& path) {
    const std::array logs{open(path, 2), open(path, 2)};
    std::vector<std::jthread> workers;
    workers.reserve(4);
    for (size_t i = 0; i < 4; ++i) {
      workers.emplace_back([&, i] { record(*logs[i / 2], i % 2, 400, 700 + i); });
    }
  }

  const std::shared_ptr<observe::LogTally> tally = std::make_shared<observe::LogTally>();
  const base::Descriptor file{memfd_create("log", 0)};
  base::Descriptor reading_end;
  base::Descriptor writing_end;
  std::atomic<size_t> recorded = 0;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(access_log, Logs)

BOOST_AUTO_TEST_CASE(two_logs_share_a_file_without_tearing_a_line) {
  write_from_two_logs(path_of(file));
  BOOST_TEST(count_distinct_lines(read_to_end(file)) == recorded);
  BOOST_TEST(tally->written == recorded);
  BOOST_TEST(tally->dropped == 0U);
}

BOOST_AUTO_TEST_CASE(two_logs_share_a_pipe_without_tearing_a_line) {
  auto text = std::async(std::launch::async, [&] { return read_to_end(reading_end); });
  write_from_two_logs(path_of(writing_end));
  writing_end = {};
  BOOST_TEST(count_distinct_lines(text.get()) == recorded);
}

BOOST_AUTO_TEST_CASE(a_reader_that_never_reads_costs_lines_and_each_is_counted) {
  auto log = open(path_of(writing_end));
  const size_t padding = 3000;
  record(*log, 0, 2 * AccessLog::buffer_size / padding + 100, padding);
  BOOST_TEST(tally->dropped > 0U);
  BOOST_TEST(log->finish());
  log.reset();
  writing_end = {};
  BOOST_TEST(count_distinct_lines(read_to_end(reading_end)) == tally->written);
  BOOST_TEST(tally->written + tally->dropped == recorded);
  BOOST_TEST(tally->error == EAGAIN);
}

BOOST_AUTO_TEST_CASE(a_reader_that_has_gone_costs_lines) {
  auto log = open(path_of(writing_end));
  reading_end = {};
  record(*log, 0, 3);
  log.reset();
  BOOST_TEST(tally->dropped == 3U);
  BOOST_TEST(tally->error == EPIPE);
}

BOOST_AUTO_TEST_CASE(a_file_that_fills_in_mid_line_keeps_only_whole_lines) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  record(*open(path_of(file)), 0, 10);
  setrlimit(RLIMIT_FSIZE, &usual);
  BOOST_TEST(tally->written == 3U);
  BOOST_TEST(tally->dropped == 7U);
  BOOST_TEST(tally->error == EFBIG);

  record(*open(path_of(file)), 0, 1);
  BOOST_TEST(count_distinct_lines(read_to_end(file)) == 4U);
}

BOOST_AUTO_TEST_SUITE_END()
