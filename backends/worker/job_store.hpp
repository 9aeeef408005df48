#pragma once

#include <sqlite3.h>

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/owned.hpp"

namespace sidestep::sample {

struct Job {
  std::string id;
  unsigned n = 0;
  std::string state;   // waiting, running, done or failed.
  std::string result;  // Once it is done.
};

// Jobs in a SQLite file that any number of instances share. Running a job takes a lease on it,
// which its instance keeps renewing. If the instance dies the lease runs out, and the job waits
// for whichever instance has a thread free.
//
// Every call may wait for the disk or for another instance, so none belongs on the event loop.
// Any thread may call. Each throws if the database fails.
class JobStore {
 public:
  // An empty `file` is jobs.db in the state directory. Finished jobs are kept for `keep`.
  JobStore(std::string file, std::chrono::seconds keep);

  // The job is on disk when this returns. Nothing if too many are unfinished.
  std::optional<Job> add(unsigned n);
  std::optional<Job> find(const std::string& id);
  // Takes the job that has waited longest. `finish` must follow.
  std::optional<Job> claim();
  void finish(const std::string& id, uint64_t result);
  // Renews our leases, takes back lapsed ones and deletes old jobs. Call it every second or
  // sooner. Returns how many jobs are waiting.
  size_t upkeep();

 private:
  using Value = std::variant<int64_t, std::string>;
  using Row = std::vector<std::string>;

  void create_or_check_schema();
  // Runs one statement, and returns its first row.
  Row query(const char* sql, std::initializer_list<Value> values = {});

  std::string file_;
  std::chrono::seconds keep_;
  std::mutex mutex_;
  base::Owned<sqlite3, sqlite3_close> database_;
  std::set<std::string> leased_;
};

}  // namespace sidestep::sample
