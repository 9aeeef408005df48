#pragma once

#include <memory>

#include "base/agenda.hpp"
#include "http/stream.hpp"
#include "net/socket.hpp"
#include "transport/backend.hpp"

namespace sidestep::transport {

class Worker;

// What connections to a backend have in common: trying its addresses in turn, within the time-out.
class BackendConnection : public net::Socket,
                          public base::Link<BackendConnection>,
                          protected base::Deadline {
 public:
  // Closes it, and resets whatever it carries.
  virtual void lose(http::Reset reason, std::string_view cause) = 0;
  virtual bool is_idle() const = 0;
  bool is_retired() const { return !destination_ || destination_->retired; }

 protected:
  BackendConnection(Worker& worker, Backend& backend);

  void dial(core::Protocol protocol);
  bool is_connected() const { return connected_; }
  Backend::Connections& siblings() const;
  Worker& worker() const;

  // Once, when the connection is up.
  virtual void ready() = 0;
  // The deadline, which is the subclass's to set once it is `ready`, has passed.
  virtual void rested() = 0;

  const std::shared_ptr<Backend> backend_;
  const std::shared_ptr<Destination> destination_;  // May be null, and then dialling fails.

  void failed(std::string_view cause) override;

 private:
  void connected() final;
  void expired() final;
  void try_next_address();

  uint32_t first_address_ = 0;
  uint32_t tried_ = 0;
  core::Protocol protocol_ = core::Protocol::http1;
  bool connected_ = false;
};

}  // namespace sidestep::transport
