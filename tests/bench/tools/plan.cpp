#include "plan.hpp"

#include <nlohmann/json.hpp>

namespace sidestep::bench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Kind, method, path, headers, from, rate, upload,
                                                upload_ms, expect)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Plan, mode, protocol, port, tls, keep_alive,
                                                numbered, connections, streams, primed, seed,
                                                start_ms, duration_ms, grace_ms, kinds)

Plan parse_plan(const std::string& json) {
  return nlohmann::json::parse(json).get<Plan>();
}

}  // namespace sidestep::bench
