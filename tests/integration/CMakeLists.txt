file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(harness STATIC ${harness_sources})
target_include_directories(harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ..)
target_link_libraries(harness PUBLIC base test_main PRIVATE OpenSSL::SSL PkgConfig::nghttp2)

# Each folder of *_test.cpp files is one program.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  add_test_program(integration-${folder} SOURCES ${folder}/*_test.cpp LIBRARIES harness)
  if(TARGET sidestep)
    add_dependencies(integration-${folder} sidestep)
  endif()
endforeach()

find_package(SQLite3 REQUIRED)
target_link_libraries(integration-samples PRIVATE SQLite::SQLite3)
add_dependencies(integration-samples sidestep-blocking sidestep-worker)
add_dependencies(integration-instances sidestep-blocking sidestep-worker)
add_dependencies(integration-operating sidestep-blocking)

target_sources(integration-soak PRIVATE soak/traffic.cpp)
add_dependencies(integration-limits sidestep-blocking)
