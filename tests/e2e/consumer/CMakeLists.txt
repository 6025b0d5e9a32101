# A project that uses numparity. The tests copy it out of the checkout and build it.
cmake_minimum_required(VERSION 3.22)
project(consumer C)
enable_testing()

if(NUMPARITY_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(numparity GIT_REPOSITORY ${NUMPARITY_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(numparity)
else()
  find_package(numparity 0.1 REQUIRED)
endif()

numparity_add_suite(parity cases.c LABELS nightly ARGS --seed 7)

add_executable(total total.c)
target_link_libraries(total PRIVATE numparity::numparity)
add_test(NAME total COMMAND total)
add_test(NAME version COMMAND numparity::command --version)
