add_library(bench_wire STATIC tools/loop.cpp tools/channel.cpp tools/http1_reader.cpp
                              tools/http2_channel.cpp)
target_link_libraries(bench_wire PUBLIC PkgConfig::event PkgConfig::nghttp2 OpenSSL::SSL base)

add_executable(bench-relay tools/relay.cpp)
add_executable(bench-origin tools/origin.cpp)
add_executable(bench-load tools/load.cpp tools/plan.cpp tools/clients.cpp)
target_link_libraries(bench-relay PRIVATE bench_wire)
target_link_libraries(bench-origin PRIVATE bench_wire)
target_link_libraries(bench-load PRIVATE bench_wire nlohmann_json::nlohmann_json)
