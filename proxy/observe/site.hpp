#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/agenda.hpp"
#include "http/stream.hpp"
#include "observe/history.hpp"
#include "observe/status.hpp"

namespace sidestep::observe {

// What the site tells about.
class Subject {
 public:
  virtual Status status() const = 0;
  virtual History::Reading traffic() const = 0;
  virtual bool is_ready() const = 0;

 protected:
  ~Subject() = default;
};

// All that is served at the dashboard's address. Nothing here changes the daemon.
class Site final : public http::Service {
 public:
  struct Page {
    unsigned status = 200;
    std::string body;
    std::string_view type = "text/plain; charset=utf-8";
  };

  Site(base::Agenda& agenda, const Subject& subject) : agenda_(agenda), subject_(subject) {}

  // `hosts` are the names accepted in `Host`, besides localhost and IP addresses.
  void turn_on(std::vector<std::string> hosts) { hosts_ = std::move(hosts); }
  // Connections that are still open get nothing more.
  void turn_off();
  // To be called once for each History::step.
  void sample() { history_.add(subject_.traffic(), agenda_.now()); }

  http::Responder& open(http::Stream& client, const http::Peer& peer) override;
  Page answer(const http::Head& request) const;

 private:
  class Visit;

  bool is_own_host(std::string_view authority) const;
  Page find_page(const http::Head& request) const;

  base::Agenda& agenda_;
  const Subject& subject_;
  std::optional<std::vector<std::string>> hosts_;
  History history_;
};

}  // namespace sidestep::observe
