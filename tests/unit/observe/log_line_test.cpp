#include "observe/log_line.hpp"

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>
#include <random>

namespace {

using namespace sidestep;
using namespace std::chrono_literals;
using observe::LogFormat;

constexpr timespec leap_day{1'709'251'199, 7'000'000};

// The buffer has just the room that was asked for, so a sanitizer sees any overrun.
std::string line_for(LogFormat format, const http::Head& request, const core::Record& record) {
  const observe::LogLine line(request, record);
  observe::LogClock clock(format);
  std::vector<char> room(line.size_bound());
  std::string text(room.data(), line.put(room.data(), clock, leap_day));
  BOOST_TEST(text.size() <= room.size());
  return text;
}

struct FailedPost {
  FailedPost() {
    request.add("User-Agent", R"(a "b" \c)");
    request.add("X-Request-ID", "r1");
  }

  http::Head request{.method = "POST", .target = "/a?b=c", .authority = "example.com"};
  core::Record record{.client = *base::Ip::parse("2001:db8::1"),
                      .status = 502,
                      .failure = core::Failure::unreachable,
                      .retries = 2,
                      .rescued = true,
                      .bytes_in = 3,
                      .bytes_out = 42,
                      .queued = 5us,
                      .held = 20ms,
                      .to_head = 1234567us,
                      .total = 2s,
                      .detail = "Connection refused",
                      .pool = "app",
                      .backend = "10.0.0.1:80"};
};

bool is_one_printable_line(std::string_view line) {
  return line.ends_with('\n') &&
         std::all_of(line.begin(), line.end() - 1, [](char c) { return c >= ' ' && c <= '~'; });
}

std::string latin1_as_utf8(std::string_view bytes) {
  std::string text;
  for (const uint8_t byte : bytes) {
    if (byte >= 0x80) text += static_cast<char>(0xc0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xbf : byte);
  }
  return text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(log_line)

BOOST_FIXTURE_TEST_CASE(json_has_every_field, FailedPost) {
  BOOST_TEST(line_for(LogFormat::json, request, record) ==
             R"({"time":"2024-02-29T23:59:59.007Z","client":"2001:db8::1","method":"POST",)"
             R"("host":"example.com","target":"/a?b=c","protocol":"HTTP/1.1","status":502,)"
             R"("bytes_in":3,"bytes_out":42,"referer":"","user_agent":"a \u0022b\u0022 \u005Cc",)"
             R"("request_id":"r1","pool":"app","backend":"10.0.0.1:80","total_ms":2000.000,)"
             R"("head_ms":1234.567,"queued_ms":0.005,"held_ms":20.000,"retries":2,"rescued":true,)"
             R"("error":"unreachable","detail":"Connection refused"})"
             "\n");
}

BOOST_FIXTURE_TEST_CASE(combined_starts_as_apache_does_and_adds_the_rest, FailedPost) {
  BOOST_TEST(line_for(LogFormat::combined, request, record) ==
             R"(2001:db8::1 - - [29/Feb/2024:23:59:59 +0000] "POST /a?b=c HTTP/1.1" 502 42 "-" )"
             R"("a \x22b\x22 \x5Cc" host="example.com" request_id="r1" pool="app" )"
             R"(backend="10.0.0.1:80" total_ms=2000.000 head_ms=1234.567 queued_ms=0.005 )"
             R"(held_ms=20.000 retries=2 rescued=true error=unreachable )"
             R"(detail="Connection refused")"
             "\n");
}

BOOST_AUTO_TEST_CASE(the_time_moves_on_with_the_second) {
  observe::LogClock clock(LogFormat::json);
  const auto text = [&](const timespec& time) {
    std::array<char, 64> room{};
    return std::string(room.data(), clock.put(room.data(), time));
  };
  BOOST_TEST(text(leap_day) == "2024-02-29T23:59:59.007Z");
  BOOST_TEST(text({leap_day.tv_sec, 999'999'999}) == "2024-02-29T23:59:59.999Z");
  BOOST_TEST(text({leap_day.tv_sec + 1, 0}) == "2024-03-01T00:00:00.000Z");
}

BOOST_AUTO_TEST_CASE(the_longest_numbers_fit_the_bound) {
  const auto most = base::Duration::max();
  const core::Record record{*base::Ip::parse("ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"),
                            UINT_MAX,
                            core::Failure::backend_too_slow,
                            255,
                            true,
                            UINT64_MAX,
                            UINT64_MAX,
                            most,
                            most,
                            most,
                            most};
  BOOST_TEST(is_one_printable_line(line_for(LogFormat::combined, {}, record)));
  const auto json = nlohmann::json::parse(line_for(LogFormat::json, {}, record));
  BOOST_TEST(json["bytes_out"].get<uint64_t>() == UINT64_MAX);
}

BOOST_AUTO_TEST_CASE(any_bytes_stay_text_and_can_be_read_back) {
  std::mt19937 random(5);
  for (int round = 0; round < 500; ++round) {
    // Mostly plain, so that a lone odd byte turns up at every position.
    std::string bytes(1 + random() % 200, 'a');
    for (size_t odd = round % 2 ? 1 : 2 * bytes.size(); odd > 0; --odd) {
      bytes[random() % bytes.size()] = static_cast<char>(random());
    }
    http::Head request{.method = bytes, .target = bytes, .authority = bytes};
    for (const auto* name : {"referer", "user-agent", "x-request-id"}) request.add(name, bytes);
    const core::Record record{
        .failure = core::Failure::bad_response, .detail = bytes, .pool = bytes, .backend = bytes};

    const std::string text = line_for(LogFormat::json, request, record);
    BOOST_TEST(is_one_printable_line(text));
    const auto json = nlohmann::json::parse(text);
    for (const auto* key : {"method", "target", "host", "referer", "user_agent", "request_id",
                            "detail", "pool", "backend"}) {
      BOOST_TEST(json[key].get<std::string>() == latin1_as_utf8(bytes));
    }
    const std::string combined = line_for(LogFormat::combined, request, record);
    BOOST_TEST(is_one_printable_line(combined));
    BOOST_TEST(std::ranges::count(combined, '"') == 16);
  }
}

BOOST_AUTO_TEST_SUITE_END()
