// bench-relay PORT: the floor. Copies bytes between each client and a connection of its own to
// PORT, and parses nothing. Prints the port that it listens on.

#include <fmt/core.h>

#include "channel.hpp"

namespace sidestep::bench {
namespace {

class Side final : public Channel {
 public:
  using Channel::Channel;

  void join(Side& other) {
    other_ = &other;
    other.other_ = this;
  }

 private:
  void on_data(std::string_view bytes) override {
    other_->send(bytes);
    if (other_->backed_up()) pause();
  }
  void on_drained() override { other_->resume(); }
  void on_closed() override { other_->close(); }

  Side* other_ = nullptr;
};

void relay(const std::vector<std::string>& arguments) {
  const auto backend = static_cast<uint16_t>(std::stoi(arguments.at(0)));
  Loop loop;
  const auto accepted = [&](int fd) {
    loop.open<Side>(fd).join(loop.open<Side>(connect_to(backend)));
  };
  fmt::print(stderr, "ports {}\n", loop.listen(accepted));
  loop.run();
}

}  // namespace
}  // namespace sidestep::bench

int main(int argc, char** argv) {
  return sidestep::bench::run_tool({argv, argv + argc}, sidestep::bench::relay);
}
