parity_add_selftest(reduce)
target_link_libraries(selftest_reduce PRIVATE PkgConfig::parity_openblas)

add_executable(selftest_fast_math fast_math/main.c)
target_compile_options(selftest_fast_math PRIVATE -ffast-math)
target_link_options(selftest_fast_math PRIVATE -ffast-math)
target_link_libraries(selftest_fast_math PRIVATE numparity::numparity)
add_test(NAME reduce_fast_math COMMAND selftest_fast_math)
set_tests_properties(reduce_fast_math PROPERTIES LABELS unit)
