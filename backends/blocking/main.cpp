// A server with the fault that sidestep steers around. Compare ../worker/main.cpp.

#include "shared/fibonacci.hpp"
#include "shared/sample.hpp"

using namespace sidestep::sample;

int main(int argc, char** argv) {
  const Sample sample{.name = "sidestep-blocking", .summary = "Computes on its event loop."};
  return run(sample, argc, argv, [](Server& server) {
    server.get("/blocker", [](const RequestPtr& request) {
      const unsigned n = requested_n(*request);
      // The loop's only thread is in here for seconds. The kernel still accepts connections, so
      // the server looks alive, but nobody reads them until this returns.
      reply_with_fibonacci(*request, n, fibonacci(n));
    });
    server.run();
  });
}
