#include "rig.hpp"

using namespace sidestep;
using namespace std::chrono_literals;
using core::Failure;
using core::Reuse;
using http::Reset;
using test::End;
using test::Rig;

BOOST_FIXTURE_TEST_SUITE(exchanges, Rig)

BOOST_AUTO_TEST_CASE(a_late_response_gets_504_and_no_retry) {
  End& client = get();
  pass(59s);
  BOOST_TEST(client.status() == 0);
  pass(2s);
  BOOST_TEST((client.status() == 504 && backends.size() == 1 && !backend().paired));
}

BOOST_AUTO_TEST_CASE(bodies_time_out_on_silence_only) {
  End& client = upload();
  for (int i = 0; i < 5; ++i) pass(59s), client.send("a", i == 4);
  backend().respond(200, false);
  for (int i = 0; i < 5; ++i) pass(59s), backend().send("b");
  pass(61s);
  BOOST_TEST((client.body == "bbbbb" && !client.ended && !client.paired));
  BOOST_TEST((records == std::vector{Failure::backend_too_slow}));
}

BOOST_AUTO_TEST_CASE(a_stopped_upload_is_blamed_on_the_side_that_stopped) {
  End& silent = upload();
  End& held_back = upload();
  backend().set_full(true);
  BOOST_TEST(held_back.paused);
  pass(61s);
  BOOST_TEST((silent.status() == 408 && held_back.status() == 504));
}

BOOST_AUTO_TEST_CASE(an_undelivered_post_moves_with_its_whole_body) {
  connect_slowly = true;
  End& client = upload();
  client.send(std::string(100'000, 'a'));
  backend().drop(Reset::unreachable);
  client.send_trailers();
  backend().drop(Reset::unsent);
  BOOST_TEST((backends.size() == 3 && backend().body == client.sent && backend().has_trailers));
  BOOST_TEST(connections[0].backend != connections[1].backend);
  BOOST_TEST((connections[0].reuse == Reuse::recent && connections[1].reuse == Reuse::none));
}

BOOST_AUTO_TEST_CASE(a_delivered_request_is_repeated_once_and_only_if_that_is_safe) {
  const auto deliveries = [&](std::string_view method, size_t size, Reset reason) {
    const size_t before = backends.size();
    End& client = upload(method);
    client.send(std::string(size, 'a'), true);
    while (client.paired) backend().drop(reason);
    BOOST_TEST(client.status() == 502);
    return backends.size() - before;
  };
  for (const Reset reason : {Reset::stale, Reset::closed}) {
    BOOST_TEST(deliveries("PUT", 65'536, reason) == 2);
    BOOST_TEST(deliveries("PUT", 65'537, reason) == 1);
    BOOST_TEST(deliveries("POST", 0, reason) == 1);
  }
  BOOST_TEST(deliveries("PUT", 1, Reset::malformed) == 1);
}

BOOST_AUTO_TEST_CASE(a_response_that_has_begun_is_cut_not_repeated) {
  End& client = get();
  backend().respond(200, false);
  backend().send("a");
  backend().drop();
  BOOST_TEST((backends.size() == 1 && client.body == "a" && !client.ended && !client.paired));
}

BOOST_AUTO_TEST_CASE(an_early_refusal_stops_the_upload_and_an_early_success_does_not) {
  End& refused = upload();
  backend().respond(413);
  BOOST_TEST((refused.status() == 413 && refused.ended && !refused.paired && !backend().paired));
  End& accepted = upload();
  backend().respond(202);
  accepted.send("rest", true);
  BOOST_TEST((backend().body == "rest" && backend().ended));
  BOOST_TEST((records == std::vector{Failure::none, Failure::none}));
}

BOOST_AUTO_TEST_CASE(an_ignored_expectation_is_answered_once) {
  End& client = upload("POST", true);
  pass(1100ms);
  backend().respond(100, false);
  BOOST_TEST(client.statuses == std::vector{100U});
}

BOOST_AUTO_TEST_CASE(trailers_end_the_wait_for_a_100) {
  End& client = upload("POST", true);
  client.send_trailers();
  pass(61s);
  BOOST_TEST(client.statuses == std::vector{504U});
}

BOOST_AUTO_TEST_CASE(interim_heads_cannot_pile_up) {
  End& client = get();
  for (int i = 0; i < 1000; ++i) backend().respond(103, false);
  backend().respond(200);
  BOOST_TEST((client.statuses.size() == 33 && client.status() == 200));
}

BOOST_AUTO_TEST_CASE(a_full_client_holds_back_the_next_backend_too) {
  End& client = get();
  backend().respond(103, false);
  client.set_full(true);
  backend().drop();
  backend().respond(200, false);
  BOOST_TEST(backend().paused);
}

BOOST_AUTO_TEST_CASE(a_tunnel_needs_an_offer_and_lasts_a_quiet_hour) {
  End& unasked = get();
  backend().respond(101, false);
  BOOST_TEST(unasked.status() == 502);
  End& client = request({.method = "GET", .upgrade = "websocket"}, true);
  backend().respond(101, false);
  pass(59min);
  client.send("ping");
  pass(59min);
  BOOST_TEST((client.paired && backend().body == "ping"));
  pass(2min);
  BOOST_TEST(!client.paired);
}

BOOST_AUTO_TEST_CASE(a_half_closed_tunnel_lasts_while_its_reader_moves) {
  End& client = request({.method = "GET", .upgrade = "websocket"}, true);
  backend().respond(101, false);
  client.send("", true);
  client.set_full(true);
  client.stuck = 1s;
  for (int minute = 0; minute < 5; ++minute) pass(1min);
  BOOST_TEST(client.paired);
  client.stuck = 1h;
  pass(2min);
  BOOST_TEST(!client.paired);
}

BOOST_AUTO_TEST_CASE(a_repeated_pause_shows_a_slow_reader_and_lets_nothing_through) {
  End& client = get();
  backend().respond(200, false);
  for (int i = 0; i < 5; ++i) client.set_full(true), pass(59s);
  BOOST_TEST((client.paired && backend().paused));
}

BOOST_AUTO_TEST_CASE(a_request_that_is_refused_in_the_queue_has_its_wait_recorded) {
  Rig rig({.max_body = 1}, {.max_in_flight = 1});
  for (int i = 0; i < 3; ++i) rig.get();
  End& client = rig.upload();
  rig.pass(1s);
  client.send("too much");
  BOOST_TEST((client.status() == 413 && rig.last_queued == 1s));
  End& patient = rig.get();
  rig.pass(5s);
  BOOST_TEST((patient.status() == 503 && rig.last_queued == 5s));
}

BOOST_AUTO_TEST_SUITE_END()
