# Sanitizers add nothing to what a page shows.
if(NOT SIDESTEP_SANITIZE)
  add_test(NAME browser-demo COMMAND node --test ${CMAKE_CURRENT_SOURCE_DIR}/demo_test.mjs)
  # It keeps four CPUs busy on purpose.
  set_tests_properties(browser-demo PROPERTIES TIMEOUT 300 RUN_SERIAL ON
                       ENVIRONMENT SIDESTEP=$<TARGET_FILE:sidestep>)

  add_test(NAME browser-dashboard
           COMMAND node --test ${CMAKE_CURRENT_SOURCE_DIR}/dashboard_test.mjs)
  set_tests_properties(browser-dashboard PROPERTIES TIMEOUT 300
                       ENVIRONMENT SIDESTEP=$<TARGET_FILE:sidestep>)
endif()
