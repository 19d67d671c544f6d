# The system tests load this into the services. A sanitizer brings an allocator of its own.
if(NOT YEARWORM_SANITIZE)
  add_library(count_allocations MODULE count_allocations.cc)
  target_link_libraries(count_allocations PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(count_allocations PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin UNITY_BUILD OFF)
endif()
