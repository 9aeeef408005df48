#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace harness {

enum class Protocol : uint8_t { http1, http1_tls, http2, http2_tls };

constexpr bool is_http2(Protocol protocol) {
  return protocol == Protocol::http2 || protocol == Protocol::http2_tls;
}

constexpr bool is_tls(Protocol protocol) {
  return protocol == Protocol::http1_tls || protocol == Protocol::http2_tls;
}

// Header or trailer lines, in order. Names are looked up in any letter case.
struct Fields : std::vector<std::pair<std::string, std::string>> {
  using vector::vector;

  std::vector<std::string> all(std::string_view name) const;
  bool has(std::string_view name) const { return !all(name).empty(); }
  // The values of `name`, joined by newlines so that a repeated field cannot pass for one.
  std::string operator[](std::string_view name) const;
};

// HTTP/2's `:authority` is `host` here. `:scheme` is among the fields.
struct Head {
  std::string method;
  std::string target;
  int status = 0;
  Fields fields;
  std::string raw;  // As received, over HTTP/1.
};

struct Message {
  Head head;
  std::string body;
  Fields trailers;
};

// `Host` is `localhost` unless `fields` gives one.
Message request(std::string method, std::string target, Fields fields = {}, std::string body = {});
Message get(std::string target = "/", Fields fields = {});
Message post(std::string target, std::string body, Fields fields = {});
Message response(int status, std::string body = {}, Fields fields = {});

// Bytes in which a lost, repeated or moved piece shows.
std::string noise(size_t size);
bool contains(std::string_view text, std::string_view part);

}  // namespace harness
