# Uses an installed lathe, or with -DLATHE_GIT=URL builds one.
cmake_minimum_required(VERSION 3.25)
project(lathe_example LANGUAGES C)

if(LATHE_GIT)
  include(FetchContent)
  FetchContent_Declare(lathe GIT_REPOSITORY ${LATHE_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(lathe)
else()
  find_package(lathe 0.1 REQUIRED)
endif()

add_executable(compile compile.c)
target_link_libraries(compile PRIVATE lathe::shared)

add_executable(compile-static compile.c)
target_link_libraries(compile-static PRIVATE lathe::static)
