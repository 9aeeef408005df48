#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "base/tls_settings.hpp"

struct bio_st;
struct ssl_st;

namespace sidestep::net {

// These throw std::runtime_error naming the file and what is wrong with it.
void check_certificate(const base::Certificate& certificate);
void check_ca(const std::string& path);

// Certificates, trust and ciphers for one listener or backend. Immutable, so workers share it.
class TlsContext {
 public:
  struct Impl;

  // Both read their files now, and throw as the checks above do, except for expiry.
  explicit TlsContext(const base::ListenerTls& settings);
  explicit TlsContext(const base::BackendTls& settings);
  ~TlsContext();

 private:
  friend class TlsStream;
  std::unique_ptr<Impl> impl_;
};

// One connection's TLS, between buffers: it never touches the socket.
class TlsStream {
 public:
  enum class State : uint8_t { drained, more, ended, failed };

  // As the server.
  explicit TlsStream(std::shared_ptr<const TlsContext> context);
  // As the client. `server_name`, a host name or an IP address, is what the certificate must name.
  TlsStream(std::shared_ptr<const TlsContext> context, const std::string& server_name, bool http2);
  TlsStream(const TlsStream&) = delete;
  ~TlsStream();

  // Takes bytes off `input`, goes on with any handshake, and sets `plain` to what it has put in
  // `space`. After `more`, call it again.
  State decrypt(std::string_view& input, std::span<char> space, std::string_view& plain);
  // These two need an open stream.
  void encrypt(std::string_view plain);
  void say_goodbye();

  // What is to go to the peer.
  base::Buffer& wire() { return wire_; }
  bool is_open() const { return open_; }
  std::string_view failure() const { return failure_; }
  // Of the client's verified certificate, in RFC 2253 form; empty without one.
  std::string_view client_subject() const { return client_subject_; }

 private:
  static bio_st* make_bio(TlsStream* stream);
  void note_open();
  State explain(int result);

  std::shared_ptr<const TlsContext> context_;  // Needed only until the handshake is over.
  ssl_st* ssl_;
  std::string_view input_;
  base::Buffer wire_;
  std::string_view failure_;
  std::string client_subject_;
  bool open_ = false;
};

}  // namespace sidestep::net
