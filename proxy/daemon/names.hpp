#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "net/resolver.hpp"

namespace sidestep::daemon {

// Keeps host names resolved for as long as somebody holds them. When a look-up fails, the last
// good answer stays.
class Names {
 public:
  class Name {
   public:
    Name(Names& names, std::string text);

    std::vector<base::Ip> addresses;
    std::string error;  // Of the last look-up.

   private:
    friend class Names;
    void look_up();
    void take(const net::Resolver::Answer& answer);

    Names& names_;
    const std::string text_;
    net::Timer timer_;
  };

  // `changed` fires from the loop after the addresses of any names have changed.
  Names(net::Loop& loop, std::function<void()> changed)
      : loop_(loop), changed_(loop, std::move(changed)) {}

  void use_servers(const std::vector<base::Address>& servers);
  std::shared_ptr<const Name> hold(const std::string& text);

 private:
  net::Loop& loop_;
  net::Timer changed_;
  std::vector<base::Address> servers_;
  std::optional<net::Resolver> resolver_;  // Made when first needed.
  std::map<std::string, std::weak_ptr<Name>> names_;
};

}  // namespace sidestep::daemon
