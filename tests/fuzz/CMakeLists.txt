parity_sources(sources .)
add_library(selftest_fuzz OBJECT ${sources} drivers/libfuzzer.c)
target_link_libraries(selftest_fuzz PUBLIC parity_internals)

if(TARGET parity_hdf5_netcdf)
  pkg_check_modules(parity_fuzz_hdf5 REQUIRED QUIET IMPORTED_TARGET hdf5)
  parity_sources(hdf5_sources hdf5)
  target_sources(selftest_fuzz PRIVATE ${hdf5_sources})
  target_compile_definitions(selftest_fuzz PRIVATE FUZZ_HDF5)
  target_link_libraries(selftest_fuzz PUBLIC PkgConfig::parity_fuzz_hdf5)
endif()

add_executable(selftest_replay drivers/replay.c)
target_link_libraries(selftest_replay PRIVATE selftest_fuzz)

# ci/fuzz builds this one.
if(PARITY_SANITIZE MATCHES fuzzer)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/framework/base/arena.c
    TARGET_DIRECTORY parity_framework PROPERTIES COMPILE_DEFINITIONS PARITY_FUZZING)
  add_executable(selftest_fuzzer)
  target_link_libraries(selftest_fuzzer PRIVATE selftest_fuzz)
  target_link_options(selftest_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
