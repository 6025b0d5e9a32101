add_library(sequential_double MODULE sequential/double.c)
set_target_properties(sequential_double PROPERTIES
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/selftest)

# The program links no OpenBLAS, and exports a little BLAS of its own.
parity_add_selftest(openblas)
set_target_properties(selftest_openblas PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(selftest_openblas sequential_double)
target_compile_definitions(selftest_openblas PRIVATE
  SELFTEST_SEQUENTIAL_DOUBLE="$<TARGET_FILE:sequential_double>")
