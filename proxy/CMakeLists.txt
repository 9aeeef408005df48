# One library for each layer. tests/unit/layers_test.cpp checks what each may include.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
endfunction()

add_layer(base PUBLIC fmt::fmt Boost::headers Threads::Threads)
add_layer(balance PUBLIC base)
add_layer(core PUBLIC base)
add_layer(config PUBLIC core PRIVATE yaml-cpp)
