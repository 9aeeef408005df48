#include "transport/backend.hpp"

#include "transport/http1_backend.hpp"
#include "transport/http2_backend.hpp"

namespace sidestep::transport {

Backend::Backend(std::string name, std::string token, size_t workers)
    : Target(std::move(name), std::move(token)), connections_(workers) {}

Backend::~Backend() = default;

std::weak_ptr<Destination> Backend::move_to(Way way) {
  const std::lock_guard lock(mutex_);
  if (destination_ && static_cast<const Way&>(*destination_) == way) return {};
  protocol_ = way.protocol;
  if (destination_) destination_->retired = true;
  return std::exchange(destination_, way.addresses.empty()
                                         ? nullptr
                                         : std::make_shared<Destination>(std::move(way)));
}

std::shared_ptr<Destination> Backend::destination() const {
  const std::lock_guard lock(mutex_);
  return destination_;
}

}  // namespace sidestep::transport
