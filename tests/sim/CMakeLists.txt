add_library(sim STATIC catalogue.cpp judge.cpp least_conn.cpp run.cpp server.cpp sidestep_proxy.cpp)
target_link_libraries(sim PUBLIC balance)
target_include_directories(sim PUBLIC ${PROJECT_SOURCE_DIR}/tests)

add_executable(sim-sweep sweep.cpp)
target_link_libraries(sim-sweep PRIVATE sim)

add_test_program(sim-tests SOURCES *_test.cpp LIBRARIES sim)
