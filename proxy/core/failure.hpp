#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace sidestep::core {

// Why a request did not get a backend's whole response.
enum class Failure : uint8_t {
  none,
  bad_request,
  head_too_large,
  unsupported,
  client_too_slow,
  client_left,
  no_route,
  forbidden,
  body_too_large,
  rate_limited,
  queue_full,
  queue_timeout,
  no_backend,
  exhausted,
  unreachable,
  backend_closed,
  bad_response,
  backend_too_slow,
};

struct FailureInfo {
  unsigned status;
  std::string_view name;  // For logs and metrics.
  std::string_view text;  // For the client.
};

inline constexpr auto failures = std::to_array<FailureInfo>({
    {0, "", ""},
    {400, "bad_request", "The request is malformed or ambiguous.\n"},
    {431, "head_too_large", "The request's head is over 64 KiB or 1,000 fields.\n"},
    {501, "unsupported", "The request's method or transfer coding is not supported.\n"},
    {408, "client_too_slow", "The request took too long to arrive.\n"},
    {499, "client_left", ""},
    {404, "no_route", "No route matches this request.\n"},
    {403, "forbidden", "Your address is not allowed here.\n"},
    {413, "body_too_large", "The request's body is over this route's limit.\n"},
    {429, "rate_limited", "Too many requests. Try again later.\n"},
    {503, "queue_full", "The backends are busy and the queue is full. Try again later.\n"},
    {503, "queue_timeout", "No backend became free in time. Try again later.\n"},
    {503, "no_backend", "No backend is available. Try again later.\n"},
    {503, "exhausted", "The proxy is out of connections. Try again later.\n"},
    {502, "unreachable", "No connection to a backend could be made.\n"},
    {502, "backend_closed", "The backend closed the connection before it had answered.\n"},
    {502, "bad_response", "The backend's response is malformed or too large.\n"},
    {504, "backend_too_slow", "The backend did not answer in time.\n"},
});
static_assert(failures.size() == static_cast<size_t>(Failure::backend_too_slow) + 1);

constexpr const FailureInfo& describe(Failure failure) {
  return failures[static_cast<size_t>(failure)];
}

}  // namespace sidestep::core
