add_test_program(unit-layers SOURCES layers_test.cpp)

# A folder named after a layer holds that layer's tests.
foreach(layer base http balance core http1 http2 net transport config observe daemon)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${layer})
    add_test_program(unit-${layer} SOURCES ${layer}/*.cpp LIBRARIES ${layer})
  endif()
endforeach()

add_test(NAME unit-config-schema COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/config/schema.test.mjs)
