# Only `./run fuzz` builds these, as they need Clang.
function(add_fuzzer name)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_include_directories(fuzz-${name} PRIVATE ..)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN} -fsanitize=fuzzer)
endfunction()

add_fuzzer(config config -Wl,--wrap=fopen)
add_fuzzer(cookies core)
add_fuzzer(http1 http1)
add_fuzzer(http2 http1 http2)
add_fuzzer(paths core)
add_fuzzer(proxy_protocol base)
# The rest of transport/ would only lengthen the build.
target_sources(fuzz-proxy_protocol PRIVATE ${PROJECT_SOURCE_DIR}/proxy/transport/proxy_protocol.cpp)
