#include <sqlite3.h>

#include <filesystem>

#include "samples/sample.hpp"

using namespace harness;

namespace {

struct JobFile : TempDir {
  std::shared_ptr<sqlite3> database;

  Sample worker(const Strings& flags = {}) const {
    return {"sidestep-worker", *this, joined({"--threads", "1"}, flags)};
  }

  void execute(const char* sql) {
    if (sqlite3* opened = nullptr; !database) {
      sqlite3_open(path("jobs.db").c_str(), &opened);
      database.reset(opened, sqlite3_close);
      sqlite3_busy_timeout(opened, 20'000);
    }
    BOOST_REQUIRE(sqlite3_exec(database.get(), sql, nullptr, nullptr, nullptr) == SQLITE_OK);
  }
};

std::string submit(const Sample& sample, const std::string& query) {
  const auto reply = fetch(sample.address, post("/jobs" + query, ""));
  BOOST_REQUIRE(reply.head.status == 202);
  return reply.head.fields["Location"];
}

bool comes_to(const Sample& sample, const std::string& job, std::string_view text) {
  return eventually([&] { return contains(sample.get(job).body, text); });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(jobs, JobFile)

BOOST_AUTO_TEST_CASE(any_instance_answers_a_poll_by_address_or_cookie) {
  const Sample first = worker();
  const Sample second = worker();
  const Head accepted = fetch(first.address, post("/jobs", "n=20")).head;
  BOOST_TEST(accepted.status == 202);
  const auto id = accepted.fields["Location"].substr(std::size("/jobs"));
  BOOST_TEST(id.size() == 32U);
  BOOST_TEST(accepted.fields["Set-Cookie"].starts_with("sidestep_job=" + id + ';'));

  const auto done = R"({"id":")" + id + R"(","n":20,"state":"done","result":6765})";
  BOOST_TEST(comes_to(second, "/jobs/" + id, done));
  const auto by_cookie = get("/jobs", {{"Cookie", "other=1; sidestep_job=" + id}});
  CHECK_CONTAINS(fetch(second.address, by_cookie).body, done);
  BOOST_TEST(second.get("/jobs").head.status == 404);
  BOOST_TEST(second.get("/jobs/" + id.substr(1)).head.status == 404);
  BOOST_TEST(fetch(first.address, post("/jobs?n=51", "")).head.status == 400);
  using enum std::filesystem::perms;
  BOOST_TEST(
      (std::filesystem::status(path("jobs.db")).permissions() == (owner_read | owner_write)));
}

BOOST_AUTO_TEST_CASE(jobs_outlive_their_instance_unless_they_keep_killing_it) {
  std::string running, waiting, deadly;
  {
    const Sample killed = worker();
    running = submit(killed, endless);
    BOOST_REQUIRE(comes_to(killed, running, R"("state":"running")"));
    waiting = submit(killed, "?n=10");
    deadly = submit(killed, "?n=11");
    CHECK_CONTAINS(killed.get(waiting).body, R"("state":"waiting")");
  }
  execute("UPDATE jobs SET n = 20 WHERE n = 50");
  execute("UPDATE jobs SET state = 'running', attempts = 5, deadline = 0 WHERE n = 11");
  const Sample heir = worker();
  BOOST_TEST(comes_to(heir, waiting, R"("result":55)"));
  BOOST_TEST(comes_to(heir, deadly, R"("state":"failed")"));
  BOOST_TEST(comes_to(heir, running, R"("result":6765)"));
}

BOOST_AUTO_TEST_CASE(a_finished_job_expires) {
  const Sample sample = worker({"--keep-jobs", "1"});
  BOOST_TEST(comes_to(sample, submit(sample, "?n=1"), "expired"));
}

BOOST_AUTO_TEST_CASE(a_locked_database_holds_up_only_jobs) {
  const Sample sample = worker();
  execute("BEGIN EXCLUSIVE");
  Stream submitted = Client(sample.address).send(post("/jobs?n=1", ""));
  for (int i = 0; i < 20; ++i) BOOST_TEST(sample.get("/blocker?n=1").head.status == 200);
  BOOST_TEST(!submitted.has_head());
  execute("COMMIT");
  BOOST_TEST(submitted.read().head.status == 202);
}

BOOST_AUTO_TEST_CASE(unfinished_jobs_are_bounded) {
  const Sample sample = worker();
  execute(R"(WITH RECURSIVE ids(id) AS (SELECT 1 UNION SELECT id + 1 FROM ids LIMIT 999)
             INSERT INTO jobs (id, n) SELECT id, 50 FROM ids)");
  submit(sample, "?n=1");
  const Head refused = fetch(sample.address, post("/jobs?n=1", "")).head;
  BOOST_TEST(refused.status == 503);
  BOOST_TEST(refused.fields.has("Retry-After"));
}

BOOST_AUTO_TEST_CASE(a_file_that_it_cannot_use_is_named_and_left_alone) {
  execute("CREATE TABLE jobs (newer); PRAGMA user_version = 2");
  for (const auto& [file, cause] : {std::pair{path("jobs.db"), " has version 2"},
                                    {write("notes", noise(500)), ": file is not a database"}}) {
    const auto before = read_file(file);
    const auto refused = run({program("sidestep-worker"), "0", "--jobs", file});
    BOOST_TEST(refused.status == 1);
    CHECK_CONTAINS(refused.err, file + cause);
    BOOST_TEST(read_file(file) == before);
  }
}

BOOST_AUTO_TEST_SUITE_END()
