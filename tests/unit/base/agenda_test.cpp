#include <boost/test/unit_test.hpp>
#include <functional>

#include "base/random.hpp"
#include "simulated_agenda.hpp"

using namespace sidestep;
using namespace std::chrono_literals;

namespace {

struct Job final : base::Task, base::Deadline, base::Wakeup {
  ~Job() override { on_destroyed(); }
  void run() override { fire(); }
  void expired() override { fire(); }
  void woken() override { fire(); }
  void fire() {
    ++fired;
    on_fired();
  }

  int fired = 0;
  std::function<void()> on_fired = [] {};
  std::function<void()> on_destroyed = [] {};
};

}  // namespace

BOOST_AUTO_TEST_SUITE(agendas)

BOOST_AUTO_TEST_CASE(deadlines_fire_once_never_early_and_at_most_a_grain_late) {
  test::SimulatedAgenda agenda;
  base::Random random(1);
  std::array<Job, 20> jobs;
  std::array<base::Time, 20> due;
  due.fill(base::never);
  const auto some_time = [&] {
    return base::Duration(random.below(1ULL << (20 + random.below(18))));
  };
  const auto set_one = [&] {
    const size_t i = random.below(jobs.size());
    agenda.set(jobs[i], some_time());
    due[i] = jobs[i].due();
  };
  for (size_t i = 0; i < jobs.size(); ++i) {
    jobs[i].on_fired = [&, i] {
      BOOST_REQUIRE(agenda.now() >= std::exchange(due[i], base::never));
      if (random.below(3) == 0) set_one();
    };
  }
  for (int step = 0; step < 3000; ++step) {
    set_one();
    const size_t cancelled = random.below(jobs.size());
    jobs[cancelled].cancel();
    due[cancelled] = base::never;
    random.below(10) == 0 ? agenda.jump(some_time()) : agenda.pass(some_time() / 8);
    BOOST_REQUIRE(std::ranges::min(due) > agenda.now() - base::Agenda::grain);
  }
  BOOST_TEST(jobs[0].fired > 10);
}

BOOST_AUTO_TEST_CASE(a_task_runs_once_and_before_anything_is_destroyed) {
  test::SimulatedAgenda agenda;
  std::string events;
  auto* const job = new Job;
  Job last;
  job->on_fired = [&] { events += "ran "; };
  job->on_destroyed = [&] { events += "destroyed ", agenda.defer(last); };
  agenda.dispose(job);
  agenda.defer(*job);
  agenda.defer(*job);
  agenda.pass();
  BOOST_TEST(events == "ran destroyed ");
  BOOST_TEST(last.fired == 1);
}

BOOST_AUTO_TEST_CASE(wakeups_share_one_interrupt_and_can_be_forgotten) {
  test::SimulatedAgenda agenda;
  Job kept;
  Job forgotten;
  for (Job* job : {&kept, &forgotten, &kept}) agenda.wake(*job);
  agenda.forget(forgotten);
  agenda.pass();
  BOOST_TEST((agenda.interrupts == 1 && kept.fired == 1 && forgotten.fired == 0));
  agenda.wake(forgotten);
  agenda.pass();
  BOOST_TEST((agenda.interrupts == 2 && forgotten.fired == 1));
}

BOOST_AUTO_TEST_SUITE_END()
