#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "balance/settings.hpp"
#include "base/address.hpp"
#include "base/time.hpp"
#include "base/tls_settings.hpp"

// The settings that requests and backend connections act on. Names are the config's keys, and
// initial values are its defaults. docs/config.md describes each.
namespace sidestep::core {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Timeouts {
  // A route can set these three for itself.
  base::Duration response = std::chrono::seconds(60);
  base::Duration silence = std::chrono::seconds(60);
  base::Duration tunnel = std::chrono::hours(1);

  base::Duration connect = std::chrono::seconds(5);
  base::Duration request_head = std::chrono::seconds(10);
  base::Duration keep_alive = std::chrono::seconds(75);
  base::Duration drain = std::chrono::seconds(30);
};

// A part of a request that tells its sender from others.
struct Key {
  enum class Source : uint8_t { client, path, header, cookie };
  Source source = Source::client;
  std::string name;  // Of the header or cookie.
  bool operator==(const Key&) const = default;
};

struct Match {
  std::vector<std::string> hosts;    // Lower case, no port; `*.example.com` is any depth below.
  std::string path_prefix;           // As written; core/router.hpp normalises it.
  std::vector<std::string> methods;  // Upper case. GET brings HEAD with it.
};

struct HeaderEdits {
  Headers set;
  std::vector<std::string> remove;
};

struct Redirect {
  // `https`, or a URL or path in which {host}, {path} and {query} stand for the request's own.
  std::string to;
  unsigned status = 308;
};

struct Page {
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

struct FixedResponse {
  unsigned status = 200;
  Page page;
};

struct RateLimit {
  unsigned requests = 0;
  base::Duration per = std::chrono::seconds(1);
  unsigned burst = 0;  // config/ makes it `requests` unless it is given.
  Key by;              // The client or a header.
  bool operator==(const RateLimit&) const = default;
};

struct RouteSettings {
  Match match;
  // Exactly one of these three is set.
  std::string pool;
  std::optional<Redirect> redirect;
  std::optional<FixedResponse> respond;

  bool rescue = false;
  balance::Blocking blocking = balance::Blocking::learn;
  bool strip_prefix = false;
  HeaderEdits request_headers;
  HeaderEdits response_headers;
  std::vector<base::Network> allow;  // Empty: everyone.
  std::optional<uint64_t> max_body;
  std::optional<RateLimit> rate_limit;
  Timeouts timeouts;                     // The top-level ones, with the route's own on top.
  std::map<unsigned, Page> error_pages;  // For the errors that sidestep itself answers.
};

struct CheckSettings {
  bool enabled = true;
  std::string path;  // Empty: only connect.
  std::string host;  // Empty: the backend's address.
  Headers headers;
  std::vector<std::pair<unsigned, unsigned>> statuses{{200, 399}};  // Inclusive ranges.
  base::Duration interval = std::chrono::seconds(2);
  base::Duration timeout = std::chrono::seconds(10);
};

struct ProbeSettings {
  std::string method = "HEAD";
  std::string path = "/.well-known/sidestep-probe";
  Headers headers{{"Expect", "sidestep-probe"}};
};

enum class Protocol : uint8_t { http1, http2 };

struct BackendSettings {
  base::Address address;
  unsigned weight = 1;
  bool backup = false;
  bool all_addresses = false;  // Each address of the name is a backend of its own.
  // The pool's `tls`, or the defaults if only the backend's `https://` asked for it.
  std::optional<base::BackendTls> tls;
};

struct SpawnSettings {
  std::vector<std::string> command;
  unsigned instances = 0;  // 0 is `auto`.
  std::string directory;   // Absolute; the config file's folder unless it is given.
  Headers environment;
  base::Duration start_timeout = std::chrono::seconds(60);
  base::Duration stall_limit = std::chrono::seconds(60);
  bool operator==(const SpawnSettings&) const = default;
};

struct PoolSettings {
  std::string name;
  balance::Settings balance;
  // One of these two is set.
  std::vector<BackendSettings> backends;
  std::optional<SpawnSettings> spawn;

  Key hash_by;
  std::string sticky_cookie;  // config/ makes it `sidestep_<pool>` unless it is given.
  CheckSettings health;
  ProbeSettings probe;
  Protocol protocol = Protocol::http1;
  // How long an unused backend connection is kept. Node closes its side after 5 s.
  base::Duration keep_alive = std::chrono::seconds(4);
};

}  // namespace sidestep::core
