#include "transport/fleet.hpp"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <future>

#include "net/crypto.hpp"

namespace sidestep::transport {

Fleet::Member::Member(size_t index)
    : worker(index, net::Loop::Timers::coarse), proxy(worker, worker, index, net::random_seed()) {
  worker.service = &proxy;
}

Fleet::Fleet(size_t size) {
  for (size_t index = 0; index < size; ++index) members_.push_back(std::make_unique<Member>(index));
  for (const auto& member : members_) {
    member->thread = std::thread([&worker = member->worker] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);  // Signals are the main thread's.
      pthread_setname_np(pthread_self(), ("worker-" + std::to_string(worker.index)).c_str());
      worker.run();
      worker.close_all();
    });
  }
}

Fleet::~Fleet() {
  accept_at({}, 0);
  for (const auto& member : members_) member->worker.stop();
  for (const auto& member : members_) member->thread.join();
}

void Fleet::for_each(const std::function<void(Worker&, core::Proxy&)>& job) {
  std::vector<std::future<void>> results;
  for (const auto& member : members_) {
    const auto task = std::make_shared<std::packaged_task<void()>>(
        [&job, &member] { job(member->worker, member->proxy); });
    results.push_back(task->get_future());
    member->worker.post([task] { (*task)(); });
  }
  for (const auto& result : results) result.wait();
  for (auto& result : results) result.get();
}

void Fleet::post(const std::function<void(Worker&)>& job) {
  for (const auto& member : members_) {
    member->worker.post([job, &worker = member->worker] { job(worker); });
  }
}

void Fleet::accept_at(const std::vector<Door>& doors, size_t max_connections) {
  for_each([&](Worker& worker, core::Proxy&) {
    if (worker.index != 0) return;
    for (const auto& [fd, acceptor] : acceptors_) {
      if (std::ranges::find(doors, fd, &Door::fd) == doors.end()) acceptor->take_waiting();
    }
    acceptors_.clear();
    max_connections_ = max_connections;
    for (const Door& door : doors) {
      const auto accepted = [this, entrance = door.entrance](base::Descriptor client,
                                                             const base::Ip& ip) {
        assign(std::move(client), ip, entrance);
      };
      acceptors_.emplace_back(door.fd, std::make_unique<net::Acceptor>(worker, door.fd, accepted));
    }
  });
}

void Fleet::assign(base::Descriptor client, const base::Ip& ip,
                   const std::shared_ptr<const Entrance>& entrance) {
  if (client_count() >= max_connections_) return refused_.add();
  // Starting from the next in turn shares out the ties.
  Worker* chosen = &members_[++turn_ % size()]->worker;
  for (const auto& member : members_) {
    if (member->worker.client_count < chosen->client_count) chosen = &member->worker;
  }
  ++chosen->client_count;
  if (chosen->index == 0) return ClientConnection::start(*chosen, std::move(client), ip, entrance);
  chosen->post([chosen, fd = client.release(), ip, entrance] {
    ClientConnection::start(*chosen, base::Descriptor(fd), ip, entrance);
  });
}

void Fleet::close_retired() {
  post([](Worker& worker) { worker.close_retired(); });
}

size_t Fleet::client_count() const {
  size_t count = 0;
  for (const auto& member : members_) count += member->worker.client_count;
  return count;
}

}  // namespace sidestep::transport
