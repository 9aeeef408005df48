#pragma once

#include <openssl/ssl.h>

#include <string>
#include <string_view>

#include "loop.hpp"

namespace sidestep::bench {

// A connection on raw persistent events: one read for each wake-up, one write for each `send`,
// and a buffer only for what the socket did not take. With `tls` it is a TLS client.
class Channel {
 public:
  Channel(Loop& loop, int fd, SSL_CTX* tls = nullptr);
  virtual ~Channel();

  // Never calls back: a failed write shows as the end of the connection, later.
  void send(std::string_view bytes);
  bool backed_up() const { return !unsent_.empty(); }
  void pause() { readable_.remove(); }
  void resume() { readable_.add(); }
  void close();

 protected:
  virtual void on_data(std::string_view bytes) = 0;
  virtual void on_drained() {}
  virtual void on_closed() {}  // Once, and last.

 private:
  void read();
  void flush();
  size_t write(std::string_view bytes);

  Loop& loop_;
  int fd_;
  base::Owned<SSL, SSL_free> tls_;
  Event readable_;
  Event writable_;
  std::string unsent_;
  bool closed_ = false;
};

}  // namespace sidestep::bench
