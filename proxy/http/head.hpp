#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "base/memory.hpp"

namespace sidestep::http {

inline constexpr size_t max_head_size = size_t{64} * 1024;
inline constexpr size_t max_fields = 1000;

// The field names that the proxy acts on, so that each name is compared only once.
enum class Name : uint8_t {
  other,
  connection,
  content_length,
  cookie,
  expect,
  forwarding,  // Any other that tells a backend who the client is.
  host,
  keep_alive,
  proxy_connection,
  te,
  trailer,
  transfer_encoding,
  upgrade,
  x_forwarded_for,
  x_forwarded_host,
  x_forwarded_proto,
};

Name classify(std::string_view name);

struct Field {
  std::string_view name;
  std::string_view value;
  Name id = Name::other;
};

enum class Version : uint8_t { http1_0, http1_1, http2 };

// The head of a request or a response, or a set of trailers, in any version of HTTP. A codec
// hands it on with nothing in `fields` that frames the message or concerns one connection.
struct Head {
  std::string_view method;
  std::string_view target;  // The path and query as the client spelt them, or `*`.
  std::string_view authority;
  unsigned status = 0;
  std::string_view reason;

  Version version = Version::http1_1;  // As received.
  bool closing = false;                // The sender's connection ends with this message.
  std::optional<uint64_t> length;      // As declared, even where no body follows.
  std::string_view upgrade;            // The protocol that is offered, or accepted with a 101.
  std::vector<Field, base::PoolAllocator<Field>> fields;
  base::Arena text;

  std::string_view path() const { return target.substr(0, target.find('?')); }
  bool is_interim() const { return status < 200 && status != 101; }
  bool expects_continue() const;

  const Field* find(Name id) const;
  const Field* find(std::string_view name) const;
  // The first value of the field, or nothing.
  std::string_view value(std::string_view name) const;
  // The first value of the cookie, or nothing.
  std::string_view cookie(std::string_view name) const;

  // Neither copies the text: what might not outlive the head goes through `text` first.
  void add(std::string_view name, std::string_view value) {
    fields.push_back({name, value, classify(name)});
  }
  void set(std::string_view name, std::string_view value);
  void remove(std::string_view name);
  // Makes one field of all that are `id`, and returns it.
  Field* merge(Name id, std::string_view separator);
};

// Whether the comma-separated `list` holds `token`, in any letter case.
bool has_token(std::string_view list, std::string_view token);

// `example.com` of `example.com:8080`, and `[::1]` of `[::1]:8080`.
std::string_view without_port(std::string_view authority);

}  // namespace sidestep::http
