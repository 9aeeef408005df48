#include "observe/access_log.hpp"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>

namespace sidestep::observe {
namespace {

constexpr auto flush_interval = std::chrono::milliseconds(100);
// Small enough for the lines to be still in the processor's cache when they are written.
constexpr size_t flush_size = size_t{256} * 1024;

struct Batch {
  // Only the pages that are used take memory.
  std::unique_ptr<char[]> bytes = std::make_unique_for_overwrite<char[]>(AccessLog::buffer_size);
  size_t size = 0;
  uint64_t lines = 0;
};

}  // namespace

// The thread shares this, as one that is stuck on a dead disk has to be left behind.
struct AccessLog::Shared {
  void run();
  void flush(Lane& lane);
  void hurry();
  void drop(uint64_t lines, int error) const {
    tally->error = error;
    tally->dropped += lines;
  }

  LogFile file;
  const std::shared_ptr<LogTally> tally;
  std::deque<Lane> lanes;
  Batch writing;

  std::mutex mutex;
  std::condition_variable changed;
  bool hurried = false;
  std::atomic<bool> finished = false;
  std::atomic<base::Time> give_up_at = base::never;
};

// One worker's buffer. The thread holds its lock only for the swap.
class alignas(64) AccessLog::Lane final : public core::Recorder {
 public:
  Lane(Shared& log, LogFormat format) : log_(log), clock_(format) {}

  void record(const http::Head& request, const core::Record& record) override {
    const LogLine line(request, record);
    timespec time{};
    clock_gettime(CLOCK_REALTIME_COARSE, &time);

    std::unique_lock lock(mutex_);
    const size_t before = batch_.size;
    if (line.size_bound() > buffer_size - before) return log_.drop(1, EAGAIN);
    char* const start = batch_.bytes.get();
    batch_.size = line.put(start + before, clock_, time) - start;
    ++batch_.lines;
    if (before >= flush_size || batch_.size < flush_size) return;
    lock.unlock();
    log_.hurry();
  }

  void exchange(Batch& empty) {
    const std::lock_guard lock(mutex_);
    if (batch_.lines > 0) std::swap(batch_, empty);
  }

 private:
  Shared& log_;
  LogClock clock_;
  std::mutex mutex_;
  Batch batch_;
};

void AccessLog::Shared::run() {
  pthread_setname_np(pthread_self(), "access-log");
  for (bool last = false; !last;) {
    {
      std::unique_lock lock(mutex);
      changed.wait_for(lock, flush_interval, [this] { return std::exchange(hurried, false); });
    }
    last = give_up_at.load() != base::never;
    for (Lane& lane : lanes) flush(lane);
  }
  const std::lock_guard lock(mutex);
  finished = true;
  changed.notify_all();
}

void AccessLog::Shared::flush(Lane& lane) {
  lane.exchange(writing);
  const std::string_view text(writing.bytes.get(), std::exchange(writing.size, 0));
  const uint64_t lines = std::exchange(writing.lines, 0);
  const auto result = file.write(text, [this] { return base::Clock::now() < give_up_at.load(); });
  const uint64_t lost = std::ranges::count(text.substr(result.written), '\n');
  tally->written += lines - lost;
  if (lost > 0) drop(lost, result.error);
}

void AccessLog::Shared::hurry() {
  {
    const std::lock_guard lock(mutex);
    hurried = true;
  }
  changed.notify_all();
}

AccessLog::AccessLog(LogFile file, LogFormat format, size_t workers,
                     std::shared_ptr<LogTally> tally)
    : shared_(new Shared{std::move(file), std::move(tally)}) {
  for (size_t i = 0; i < workers; ++i) shared_->lanes.emplace_back(*shared_, format);
  thread_ = std::thread([shared = shared_] {
    // Signals are the main thread's, and SIGXFSZ would end the daemon at a file size limit.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    shared->run();
  });
}

AccessLog::~AccessLog() {
  finish() ? thread_.join() : thread_.detach();
}

std::shared_ptr<core::Recorder> AccessLog::recorder(size_t worker) const {
  return {shared_, &shared_->lanes.at(worker)};
}

void AccessLog::close() {
  if (shared_->give_up_at.load() != base::never) return;
  shared_->give_up_at = base::Clock::now() + closing_patience;
  shared_->hurry();
}

bool AccessLog::finish() {
  close();
  std::unique_lock lock(shared_->mutex);
  const base::Time deadline = shared_->give_up_at.load() + closing_patience / 2;
  return shared_->changed.wait_until(lock, deadline, [this] { return has_finished(); });
}

bool AccessLog::has_finished() const {
  return shared_->finished;
}

bool AccessLog::is_displaced(const std::string& path) const {
  return shared_->file.is_displaced(path);
}

}  // namespace sidestep::observe
