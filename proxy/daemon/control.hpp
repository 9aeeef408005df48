#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "daemon/sockets.hpp"
#include "net/acceptor.hpp"

namespace sidestep::daemon {

using Words = std::vector<std::string>;

// The daemon's end of the control socket, on the main thread. A connection carries one command.
// The caller sends its words, each ended by a zero byte, and closes its side. The reply is `+` or
// `-`, text for the caller to print, and a zero byte.
class Control {
  class Call;

 public:
  // May be kept and used later. Only the first use counts, and none once the caller has left.
  class Reply {
   public:
    Reply() = default;
    void succeed(std::string_view text) const { send('+', text); }
    void fail(std::string_view reason) const { send('-', reason); }
    // For what the daemon's log should say too, with `outcome` before each line of the reason.
    void fail_and_log(std::string_view outcome, std::string_view reason) const;
    bool is_awaited() const;

   private:
    friend class Control;
    explicit Reply(std::weak_ptr<Call> call) : call_(std::move(call)) {}
    void send(char verdict, std::string_view text) const;

    std::weak_ptr<Call> call_;
  };

  // Gets the words after the command's name. What it throws becomes the reason for a failure.
  using Handler = std::function<void(const Words& arguments, const Reply& reply)>;

  // Throws if `control_socket` cannot be used. Without that setting the daemon can do without.
  Control(net::Loop& loop, Sockets& sockets, const config::Config& config);
  ~Control();

  void add(const std::string& name, Handler handler) { handlers_[name] = std::move(handler); }

  // Takes commands from now until `close`, which lets those under way finish.
  void open();
  // The daemon is stopping, so a command that could be for another daemon goes there.
  void wind_down() { winding_down_ = true; }
  void close();

 private:
  void link_from_runtime_directory(const config::Config& config);
  void accept(base::Descriptor connection);
  void dispatch(Words words, const Reply& reply) const;

  net::Loop& loop_;
  Sockets::Shared socket_;
  std::string link_;
  std::optional<net::Acceptor> acceptor_;
  std::map<std::string, Handler> handlers_;
  std::list<std::shared_ptr<Call>> calls_;
  bool winding_down_ = false;
};

}  // namespace sidestep::daemon
