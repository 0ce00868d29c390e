add_library(lathe_api OBJECT lathe.cpp)
target_include_directories(lathe_api PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(lathe_api PRIVATE LATHE_VERSION="${PROJECT_VERSION}")
target_link_libraries(lathe_api PUBLIC lathe_command_line)

# Both libraries hold the parts of LLVM that they need, and hide them.
add_library(lathe_shared SHARED)
target_link_libraries(lathe_shared PRIVATE lathe_api)
target_link_options(lathe_shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(lathe_shared PROPERTIES
  OUTPUT_NAME lathe EXPORT_NAME shared VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(lathe_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
add_library(lathe::shared ALIAS lathe_shared)
