# One program, run twice: on the emulator, and on a GPU if there is one.
parity_add_selftest(kernels)
set_tests_properties(kernels PROPERTIES
  ENVIRONMENT NUMPARITY_DEVICE_DOUBLE=$<TARGET_FILE:device_double>)

add_test(NAME kernels_on_gpu COMMAND selftest_kernels --jobs 1 --verbose)
set_tests_properties(kernels_on_gpu PROPERTIES
  ENVIRONMENT NUMPARITY_DEVICE_DOUBLE= SKIP_REGULAR_EXPRESSION "Tested: 0 " TIMEOUT 900 LABELS gpu)
