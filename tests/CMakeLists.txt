find_package(Boost 1.74 REQUIRED COMPONENTS unit_test_framework)

add_library(test_main STATIC test_main.cpp)
target_link_libraries(test_main PUBLIC Boost::unit_test_framework)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC SIDESTEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Builds the Boost.Test program `name` and hands it to CTest.
function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS ${test_SOURCES})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_main ${test_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name} --report_level=short)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

add_subdirectory(unit)
add_subdirectory(integration)
add_subdirectory(sim)
add_subdirectory(browser)
add_subdirectory(bench)
add_subdirectory(fuzz)
