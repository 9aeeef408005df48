#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/address.hpp"
#include "base/counter.hpp"
#include "base/time.hpp"
#include "core/failure.hpp"
#include "http/head.hpp"

namespace sidestep::core {

// What became of one request.
struct Record {
  base::Ip client;
  unsigned status = 0;  // As sent to the client; 499 if it left before any was.
  Failure failure = Failure::none;
  uint8_t retries = 0;
  bool rescued = false;
  uint64_t bytes_in = 0;  // Of the bodies.
  uint64_t bytes_out = 0;
  base::Duration queued{};
  base::Duration held{};
  base::Duration to_head{};  // From the request's head to the response's.
  base::Duration total{};
  std::string_view detail;  // More about the failure, such as `Connection refused`.
  std::string_view pool;
  std::string_view backend;
};

// Takes one worker's requests for the access log.
class Recorder {
 public:
  virtual ~Recorder() = default;
  // Fires once for each request. `request` is as forwarded but for its target, which is the
  // client's own. It is empty if it could not be read.
  virtual void record(const http::Head& request, const Record& record) = 0;
};

// One worker's counts for one pool. Readers add up the workers.
struct alignas(64) Traffic {
  static constexpr std::array bucket_limits = [] {
    using std::chrono::milliseconds;
    return std::to_array<base::Duration>(
        {milliseconds(1), milliseconds(2), milliseconds(5), milliseconds(10), milliseconds(25),
         milliseconds(50), milliseconds(100), milliseconds(250), milliseconds(500),
         milliseconds(1000), milliseconds(2500), milliseconds(5000), milliseconds(10'000)});
  }();

  base::Counter bytes_in;
  base::Counter bytes_out;
  base::Counter nanoseconds_to_head;
  std::array<base::Counter, 5> by_class;                        // 1xx to 5xx.
  std::array<base::Counter, bucket_limits.size() + 1> to_head;  // Each request is in just one.
  std::array<base::Counter, failures.size()> by_failure;

  void add(const Record& record) {
    bytes_in.add(record.bytes_in);
    bytes_out.add(record.bytes_out);
    nanoseconds_to_head.add(record.to_head.count());
    by_class[std::min<size_t>(record.status / 100, by_class.size()) - 1].add();
    size_t bucket = 0;
    while (bucket < bucket_limits.size() && record.to_head > bucket_limits[bucket]) ++bucket;
    to_head[bucket].add();
    if (record.failure != Failure::none) by_failure[static_cast<size_t>(record.failure)].add();
  }
};

}  // namespace sidestep::core
