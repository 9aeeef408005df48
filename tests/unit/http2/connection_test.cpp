#include "http2/connection.hpp"

#include <boost/test/unit_test.hpp>

#include "frames.hpp"

using namespace sidestep;

namespace {

// One request to a backend whose frames the test writes.
struct Asker final : http::Stream, http2::Connection::Owner {
  Asker() {
    connection.set_connected();
    http::Head request{.method = "GET", .target = "/"};
    connection.open(*this).head(request, true);
    receive(test::frame(test::Frame::settings, 0, 0, {}));
  }
  void receive(std::string_view bytes) {
    base::Buffer out;
    BOOST_TEST((connection.consume(bytes) && connection.produce(out, 1 << 16)));
  }
  void receive_status(std::string_view status) {
    receive(test::frame(test::Frame::headers, test::end_headers | test::end_stream, 1,
                        test::literal(":status", status)));
  }

  void head(http::Head& head, bool) override { heard = head.status; }
  void data(std::string_view, bool) override {}
  void trailers(http::Head&) override {}
  void reset(http::Reset reason, std::string_view) override { lost = reason; }
  void pause(bool) override {}
  void output_ready() override {}

  http2::Connection connection{*this, false, "backend"};
  std::optional<unsigned> heard;
  std::optional<http::Reset> lost;
};

}  // namespace

BOOST_AUTO_TEST_CASE(a_status_below_100_is_malformed) {
  for (const char* status : {"000", "099"}) {
    Asker asker;
    asker.receive_status(status);
    BOOST_TEST((!asker.heard && asker.lost == http::Reset::malformed), status);
  }
  Asker asker;
  asker.receive_status("200");
  BOOST_TEST((asker.heard == 200U && !asker.lost));
}

BOOST_AUTO_TEST_CASE(only_a_refused_stream_counts_as_unsent) {
  for (const auto& [code, reason] :
       {std::pair('\7', http::Reset::unsent), {'\2', http::Reset::closed}}) {
    Asker asker;
    asker.receive(test::frame(test::Frame::reset, 0, 1, std::string(3, 0) + code));
    BOOST_TEST((asker.lost == reason));
  }
}
