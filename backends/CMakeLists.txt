pkg_check_modules(evhttp REQUIRED IMPORTED_TARGET libevent_extra libevent_pthreads libevent_core)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.35)

file(GLOB shared_sources CONFIGURE_DEPENDS shared/*.cpp)
add_library(sample STATIC ${shared_sources})
target_include_directories(sample PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sample PUBLIC base PkgConfig::evhttp PRIVATE CLI11::CLI11)

add_executable(sidestep-blocking blocking/main.cpp)
target_link_libraries(sidestep-blocking PRIVATE sample)

file(GLOB worker_sources CONFIGURE_DEPENDS worker/*.cpp)
add_executable(sidestep-worker ${worker_sources})
target_link_libraries(sidestep-worker PRIVATE sample PkgConfig::sqlite)
foreach(file index.html demo.css main.js client.js setup.js story.js timeline.js)
  string(MAKE_C_IDENTIFIER ${file} symbol)
  embed_file(sidestep-worker ${symbol} demo/${file})
endforeach()

install(TARGETS sidestep-blocking sidestep-worker)
