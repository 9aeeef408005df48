#include "net/loop.hpp"

#include <event2/event.h>
#include <event2/event_struct.h>
#include <fcntl.h>
#include <sys/eventfd.h>

#include <stdexcept>

#include "base/memory.hpp"

namespace sidestep::net {
namespace {

static_assert(sizeof(event) <= sizeof(EventStorage) && alignof(event) <= alignof(EventStorage));

constexpr auto trim_interval = std::chrono::seconds(1);

event_base* make_base(Loop::Timers timers) {
  const std::unique_ptr<event_config, void (*)(event_config*)> config(event_config_new(),
                                                                      event_config_free);
  event_config_set_flag(config.get(), EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV);
  if (timers == Loop::Timers::precise) {
    event_config_set_flag(config.get(),
                          EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
  }
  event_base* const base = event_base_new_with_config(config.get());
  if (!base) base::throw_errno("cannot make an event loop");
  return base;
}

base::Descriptor make_doorbell() {
  base::Descriptor doorbell(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!doorbell) base::throw_errno("cannot make an event loop");
  return doorbell;
}

}  // namespace

Event::Event(Loop& loop, int fd, short what, std::function<void()> callback)
    : loop_(loop), callback_(std::make_shared<std::function<void()>>(std::move(callback))) {
  const auto fire = [](evutil_socket_t, short, void* context) {
    auto& self = *static_cast<Event*>(context);
    const auto held = self.callback_;
    self.loop_.refresh();
    (*held)();
  };
  event_assign(event_.get(), loop.base_.get(), fd, what, fire, this);
}

Event::~Event() {
  stop();
}

void Event::stop() {
  event_del(event_.get());
}

void Event::add(const timeval* timeout) {
  event_add(event_.get(), timeout);
}

Timer::Timer(Loop& loop, std::function<void()> callback)
    : Event(loop, -1, 0, std::move(callback)) {}

void Timer::start(base::Duration after) {
  const auto micros = std::chrono::ceil<std::chrono::microseconds>(std::max(after, {})).count();
  const timeval timeout{micros / 1'000'000, micros % 1'000'000};
  add(&timeout);
}

Watch::Watch(Loop& loop, int fd, For what, std::function<void()> callback)
    : Event(loop, fd, what == For::reading ? EV_READ | EV_PERSIST : EV_WRITE | EV_PERSIST,
            std::move(callback)) {
  start();
}

Signal::Signal(Loop& loop, int number, std::function<void()> callback)
    : Event(loop, number, EV_SIGNAL | EV_PERSIST, std::move(callback)) {
  add(nullptr);
}

Loop::Loop(Timers timers)
    : Agenda(base::Clock::now()),
      base_(make_base(timers), event_base_free),
      doorbell_(make_doorbell()),
      doorbell_watch_(*this, doorbell_.get(), Watch::For::reading, [this] { run_posted(); }),
      wheel_timer_(*this,
                   [this] {
                     wheel_due_ = base::never;
                     run_deadlines();
                   }),
      trim_timer_(*this, [this] {
        base::trim_blocks();
        trim_timer_.start(trim_interval);
      }) {
  trim_timer_.start(trim_interval);
}

Loop::~Loop() {
  run_tasks();
}

void Loop::run() {
  refresh();
  // Writes wait for the end of a round, so each socket gets one, and its reader wakes once.
  for (run_tasks(); !stopped_.load(std::memory_order_relaxed); run_tasks()) {
    if (next_deadline() < wheel_due_) {
      wheel_due_ = next_deadline();
      wheel_timer_.start(wheel_due_ - now());
    }
    events_in_round_ = 0;
    event_base_loop(base_.get(), EVLOOP_ONCE);
  }
}

void Loop::stop() {
  stopped_ = true;
  interrupt();
}

void Loop::post(std::function<void()> job) {
  const std::lock_guard lock(posted_mutex_);
  if (posted_.empty()) interrupt();
  posted_.push_back(std::move(job));
}

const Loop::Pipe* Loop::pipe() {
  if (int ends[2]; !pipe_ && pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0) {
    pipe_ = {base::Descriptor(ends[0]), base::Descriptor(ends[1])};
    fcntl(ends[0], F_SETPIPE_SZ, 1 << 18);  // A smaller one only takes more turns.
  }
  return pipe_ ? &*pipe_ : nullptr;
}

void Loop::interrupt() {
  eventfd_write(doorbell_.get(), 1);
}

void Loop::run_posted() {
  eventfd_t rings = 0;
  eventfd_read(doorbell_.get(), &rings);
  std::vector<std::function<void()>> jobs;
  {
    const std::lock_guard lock(posted_mutex_);
    jobs.swap(posted_);
  }
  for (const auto& job : jobs) job();
  run_wakeups();
}

}  // namespace sidestep::net
