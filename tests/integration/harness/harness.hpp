#pragma once

// All that an integration test needs. The harness shares no protocol code with the proxy.
//
//   Backend backend;
//   Daemon daemon(Config{.backends = {backend.address()}});
//   BOOST_TEST(fetch(daemon.address(), get("/")).head.status == 200);
//
// Sending never blocks, so one test can play both ends in turn:
//
//   backend.hold();
//   Stream request = Client(daemon.address()).send(get("/"));
//   backend.next().send(response(404, "gone"));
//   BOOST_TEST(request.read().body == "gone");
//
// Whatever waits throws once `patience` has run out.

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "harness/backend.hpp"
#include "harness/certificate.hpp"
#include "harness/client.hpp"
#include "harness/daemon.hpp"
#include "harness/files.hpp"
#include "harness/pairing.hpp"
#include "harness/process.hpp"
#include "harness/socket.hpp"
#include "harness/tools.hpp"
#include "harness/traffic.hpp"
#include "harness/tunnel.hpp"
#include "harness/wait.hpp"

#define CHECK_CONTAINS(text, part)                                                    \
  do {                                                                                \
    const std::string whole_text{std::string_view(text)};                             \
    BOOST_TEST(harness::contains(whole_text, part),                                   \
               "no \"" << (part) << "\" in \"" << whole_text.substr(0, 4000) << '"'); \
  } while (false)
