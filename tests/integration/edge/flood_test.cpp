// A client that only sends must be closed or stopped long before it costs much memory.
#include <poll.h>

#include <atomic>
#include <thread>

#include "harness/harness.hpp"
#include "unit/http2/frames.hpp"

using namespace harness;
using namespace std::string_literals;

BOOST_AUTO_TEST_SUITE(floods)

using namespace sidestep::test;
using enum Frame;

// GET http://a/, in HPACK.
const std::string get_root = "\x82\x86\x84\x01\x01\x61";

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
           frame(reset, 0, stream, big_endian(8));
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

BOOST_AUTO_TEST_CASE(the_stream_after_the_last_that_is_allowed_is_refused) {
  Proxy proxy;
  proxy.hold();
  std::string requests = preface;
  for (uint32_t stream = 1; stream <= 257; stream += 2) {
    requests += frame(headers, end_stream | end_headers, stream, get_root);
  }
  Socket client(proxy.daemon.address());
  client.send(requests);
  constexpr uint32_t refused_stream = 7;
  client.read_through(frame(reset, 0, 257, big_endian(refused_stream)));
  BOOST_TEST(eventually([&] { return proxy.delivered() == 128; }));
}

BOOST_AUTO_TEST_CASE(a_reader_that_grants_a_little_at_a_time_holds_the_backend_back) {
  Proxy proxy({.backend = Protocol::http2});
  proxy.hold();
  Socket client(proxy.daemon.address());
  client.send(preface + frame(headers, end_stream | end_headers, 1, get_root));
  Stream served = proxy.next();
  served.send_head(response(200).head);
  std::atomic<size_t> sent = 0;
  const std::jthread sending([&] {
    for (const std::string piece(1 << 16, 'a'); sent < 8 << 20 && served.flush();
         sent += piece.size()) {
      served.send_data(piece);
    }
  });
  constexpr uint32_t grant = 16'384;
  size_t received = 0;
  for (uint32_t granted = grant; granted <= 64 * grant; granted += grant) {
    client.send(frame(window_update, 0, 0, big_endian(grant)) +
                frame(window_update, 0, 1, big_endian(grant)));
    BOOST_TEST(eventually(
        [&] { return (received += client.try_read().value().size()) >= granted + 65'535; }));
  }
  BOOST_TEST(settled([&] { return sent.load(); }) < received + (1 << 20));
  proxy.backend.stop();
}

BOOST_AUTO_TEST_SUITE_END()
