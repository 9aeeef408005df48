// A client that only sends must be closed or stopped long before it costs much memory.
#include <poll.h>

#include "harness/harness.hpp"

using namespace harness;
using namespace std::string_literals;

BOOST_AUTO_TEST_SUITE(floods)

// RFC 9113 §6.
enum FrameType : uint8_t {
  data = 0,
  headers = 1,
  rst_stream = 3,
  settings = 4,
  ping = 6,
  window_update = 8,
  continuation = 9
};
constexpr char end_stream = 1;
constexpr char end_headers = 4;
// GET http://a/, in HPACK.
const std::string get_root = "\x82\x86\x84\x01\x01\x61";

std::string big_endian(uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string frame(FrameType type, char flags, uint32_t stream, const std::string& payload = {}) {
  return big_endian(payload.size()).substr(1) + static_cast<char>(type) + flags +
         big_endian(stream) + payload;
}

const std::string preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(settings, 0, 0);

// Sends `opening` and then one `unit` after another, without reading, up to a bound that is past
// what the kernel would buffer. Returns whether the proxy closed or stopped taking them first.
bool flood(Proxy& proxy, const std::string& opening,
           const std::function<std::string(uint32_t stream)>& unit) {
  constexpr size_t bound = 48 << 20;
  const size_t resident = proxy.daemon.process().resident_bytes();
  Socket socket(proxy.daemon.address());
  std::string unsent = opening;
  uint32_t stream = 1;
  size_t total = 0;
  const auto is_closed = [&] {
    pollfd closed{socket.fd(), POLLRDHUP};
    return poll(&closed, 1, 0) == 1;
  };
  settled([&] {
    for (size_t sent = 1; sent > 0 && total < bound && !is_closed(); total += sent) {
      for (; unsent.size() < 1 << 16; stream += 2) unsent += unit(stream);
      sent = socket.try_send(unsent).value_or(0);
      unsent.erase(0, sent);
    }
    return total;
  });
  BOOST_TEST(fetch(proxy.daemon.address(), get("/other")).body == "other");
#ifdef SIDESTEP_SANITIZED
  std::ignore = resident;  // A sanitizer's own memory grows with what has been freed.
#else
  BOOST_TEST(proxy.daemon.process().resident_bytes() < resident + (16 << 20));
#endif
  return total < bound;
}

struct Flooded {
  Proxy proxy{Config{.routes = {"match: {path_prefix: /other}, respond: {body: other}"}}};
};

BOOST_FIXTURE_TEST_CASE(resets, Flooded) {
  BOOST_TEST(flood(proxy, preface, [](uint32_t stream) {
    return frame(headers, end_stream | end_headers, stream, get_root) +
           frame(rst_stream, 0, stream, big_endian(8));
  }));
  BOOST_TEST(proxy.delivered() < 2000U);
}

BOOST_FIXTURE_TEST_CASE(resets_that_the_proxy_is_made_to_send, Flooded) {
  BOOST_TEST(flood(proxy, preface, [](uint32_t stream) {
    return frame(headers, end_headers, stream, get_root) +
           frame(window_update, 0, stream, big_endian(0x7fffffff));
  }));
  BOOST_TEST(proxy.delivered() < 2000U);
}

BOOST_FIXTURE_TEST_CASE(streams_past_the_limit, Flooded) {
  proxy.hold();
  BOOST_TEST(flood(proxy, preface, [](uint32_t stream) {
    return frame(headers, end_stream | end_headers, stream, get_root);
  }));
  BOOST_TEST(proxy.delivered() < 500U);
}

BOOST_FIXTURE_TEST_CASE(continuations, Flooded) {
  for (const std::string& payload : {""s, "\x00\x01x\x01y"s}) {
    BOOST_TEST(flood(proxy, preface + frame(headers, 0, 1, get_root),
                     [&](uint32_t) { return frame(continuation, 0, 1, payload); }));
  }
  BOOST_TEST(proxy.delivered() == 0U);
}

BOOST_FIXTURE_TEST_CASE(pings, Flooded) {
  BOOST_TEST(flood(proxy, preface, [](uint32_t) { return frame(ping, 0, 0, "12345678"); }));
}

BOOST_FIXTURE_TEST_CASE(settings_frames, Flooded) {
  BOOST_TEST(flood(proxy, preface, [](uint32_t) { return frame(settings, 0, 0); }));
}

BOOST_FIXTURE_TEST_CASE(data_past_the_window, Flooded) {
  proxy.hold();
  // Such data is only discarded, so the connection may stay.
  flood(proxy, preface + frame(headers, end_headers, 1, get_root),
        [](uint32_t) { return frame(data, 0, 1, std::string(16'384, 'x')); });
}

BOOST_FIXTURE_TEST_CASE(http2_requests_whose_answers_are_never_read, Flooded) {
  BOOST_TEST(flood(proxy, preface, [](uint32_t stream) {
    return frame(headers, end_stream | end_headers, stream, "\x82\x86\x04\x06/other\x01\x01\x61");
  }));
}

BOOST_FIXTURE_TEST_CASE(pipelined_requests_whose_answers_are_never_read, Flooded) {
  BOOST_TEST(flood(proxy, "", [](uint32_t) { return "GET /other HTTP/1.1\r\nHost: a\r\n\r\n"; }));
}

BOOST_AUTO_TEST_CASE(an_http2_head_that_trickles_is_cut_off) {
  const Proxy proxy({.top = "timeouts: {request_head: 200ms}"});
  Socket client(proxy.daemon.address());
  client.send(preface + frame(headers, 0, 1, std::string(16'000, 0)).substr(0, 9) + get_root +
              "\x00\x01x\x7f\x80\x70"s);  // The start of a long value.
  BOOST_TEST(eventually([&] { return !client.send("y") || !client.try_read(); }));
}

BOOST_AUTO_TEST_SUITE_END()
