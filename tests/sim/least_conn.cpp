#include <set>
#include <tuple>

#include "sim/proxy.hpp"

namespace sidestep::sim {

namespace {

class LeastConn final : public Proxy {
 public:
  explicit LeastConn(World& world) : world_(world) {
    for (size_t index = 0; index < world.servers.size(); ++index) {
      order_.insert(places_.emplace_back(0, 0, index));
    }
  }

  void serve(Request& request) override {
    const size_t index = std::get<2>(*order_.begin());
    move(index, 1);
    const auto open = std::make_shared<bool>(true);
    const auto close = [this, index, open] {
      if (std::exchange(*open, false)) move(index, -1);
    };
    world_.servers[index].send(request, world_.in_proxy([this, &request, open, close] {
      if (*open) request.answered = world_.timeline.now();
      close();
    }));
    if (request.kind->patience > 0s) world_.timeline.after(request.kind->patience, close);
  }

 private:
  using Place = std::tuple<int, uint64_t, size_t>;  // Open requests, turn and index.

  void move(size_t index, int change) {
    Place& place = places_[index];
    order_.erase(place);
    place = {std::get<0>(place) + change, ++turns_, index};
    order_.insert(place);
  }

  World& world_;
  std::vector<Place> places_;
  std::set<Place> order_;
  uint64_t turns_ = 0;
};

}  // namespace

std::unique_ptr<Proxy> make_least_conn(World& world) {
  return std::make_unique<LeastConn>(world);
}

}  // namespace sidestep::sim
