#include "worker/job_store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/random.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <system_error>

#include "base/state_directory.hpp"

namespace sidestep::sample {
namespace {

using namespace std::chrono_literals;

constexpr auto lease = 3s;
constexpr int64_t max_unfinished = 1000;
// A job may be what kills its instances, so it does not get to try for ever.
constexpr int64_t max_attempts = 5;

// The wall clock is the only one that means the same to every process, and after a reboot.
int64_t milliseconds_in(std::chrono::seconds from_now) {
  return (std::chrono::system_clock::now().time_since_epoch() + from_now) / 1ms;
}

// Whoever knows the id may read the job, so it has 128 bits from the kernel's secure source.
std::string make_job_id() {
  std::array<uint8_t, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) {
    throw std::system_error(errno, std::generic_category(), "getentropy");
  }
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::optional<Job> to_job(const std::vector<std::string>& row) {
  if (row.empty()) return std::nullopt;
  return Job{row[0], static_cast<unsigned>(std::stoul(row[1])), row[2], row[3]};
}

}  // namespace

JobStore::JobStore(std::string file, std::chrono::seconds keep)
    : file_(file.empty() ? base::state_directory() + "/jobs.db" : std::move(file)), keep_(keep) {
  // SQLite would make the file readable by everyone, ids and all.
  const int created = open(file_.c_str(), O_RDWR | O_CREAT, 0600);
  if (created < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + file_);
  close(created);
  sqlite3* database = nullptr;
  sqlite3_open(file_.c_str(), &database);
  database_.reset(database);
  sqlite3_busy_timeout(database, 10'000);
  create_or_check_schema();
}

void JobStore::create_or_check_schema() {
  query("BEGIN IMMEDIATE");  // Instances start together, and only one may create the table.
  if (query("SELECT name FROM sqlite_schema").empty()) {
    // `deadline` is when a running job's lease runs out, or a finished job is deleted.
    query(R"(CREATE TABLE jobs (id TEXT PRIMARY KEY, n INTEGER NOT NULL,
             state TEXT NOT NULL DEFAULT 'waiting', result INTEGER,
             attempts INTEGER NOT NULL DEFAULT 0, deadline INTEGER))");
    query("CREATE INDEX jobs_by_state ON jobs (state, deadline)");
    query("PRAGMA user_version = 1");
  }
  if (const auto version = query("PRAGMA user_version")[0]; version != "1") {
    throw std::runtime_error(
        fmt::format("{} has version {}, and this program reads jobs of version 1", file_, version));
  }
  query("COMMIT");
}

std::optional<Job> JobStore::add(unsigned n) {
  const std::lock_guard lock(mutex_);
  return to_job(query(R"(INSERT INTO jobs (id, n) SELECT ?, ?
                         WHERE (SELECT count(*) FROM jobs WHERE state IN ('waiting', 'running')) < ?
                         RETURNING id, n, state, result)",
                      {make_job_id(), n, max_unfinished}));
}

std::optional<Job> JobStore::find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  return to_job(query("SELECT id, n, state, result FROM jobs WHERE id = ?", {id}));
}

std::optional<Job> JobStore::claim() {
  const std::lock_guard lock(mutex_);
  auto job =
      to_job(query(R"(UPDATE jobs SET state = 'running', attempts = attempts + 1, deadline = ?
                             WHERE rowid = (SELECT min(rowid) FROM jobs WHERE state = 'waiting')
                             RETURNING id, n, state, result)",
                   {milliseconds_in(lease)}));
  if (job) leased_.insert(job->id);
  return job;
}

void JobStore::finish(const std::string& id, uint64_t result) {
  const std::lock_guard lock(mutex_);
  leased_.erase(id);  // First, so that the job runs again if the write fails.
  query("UPDATE jobs SET state = 'done', result = ?, deadline = ? WHERE id = ?",
        {static_cast<int64_t>(result), milliseconds_in(keep_), id});
}

size_t JobStore::upkeep() {
  const std::lock_guard lock(mutex_);
  const int64_t now = milliseconds_in(0s);
  for (const auto& id : leased_) {
    query("UPDATE jobs SET state = 'running', deadline = ? WHERE id = ? AND state != 'done'",
          {milliseconds_in(lease), id});
  }
  query(R"(UPDATE jobs SET state = iif(attempts < ?, 'waiting', 'failed'), deadline = ?
           WHERE state = 'running' AND deadline < ?)",
        {max_attempts, milliseconds_in(keep_), now});
  query("DELETE FROM jobs WHERE state IN ('done', 'failed') AND deadline < ?", {now});
  return std::stoul(query("SELECT count(*) FROM jobs WHERE state = 'waiting'")[0]);
}

JobStore::Row JobStore::query(const char* sql, std::initializer_list<Value> values) {
  const auto failure = [this] {
    return std::runtime_error(fmt::format("{}: {}", file_, sqlite3_errmsg(database_.get())));
  };
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) {
    throw failure();
  }
  const base::Owned<sqlite3_stmt, sqlite3_finalize> finalized(statement);
  for (int index = 1; const auto& value : values) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      sqlite3_bind_text(statement, index++, text->c_str(), -1, nullptr);
    } else {
      sqlite3_bind_int64(statement, index++, std::get<int64_t>(value));
    }
  }
  Row row;
  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {  // A write commits at the last step.
    for (auto column = static_cast<int>(row.size()); column < sqlite3_column_count(statement);) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column++));
      row.emplace_back(text ? text : "");
    }
  }
  if (status != SQLITE_DONE) throw failure();
  return row;
}

}  // namespace sidestep::sample
