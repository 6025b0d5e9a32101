# The public call, of which the front ends are callers. It is part of libnumparity.so.
parity_add_layer(parity_api api)
target_link_libraries(parity_api PUBLIC parity_fixtures parity_reports)

# What both front ends share.
parity_add_layer(parity_cli cases cli)
target_link_libraries(parity_cli PUBLIC parity_api)

parity_sources(command_sources command)
add_executable(numparity_command ${command_sources})
set_target_properties(numparity_command PROPERTIES OUTPUT_NAME numparity)
target_link_libraries(numparity_command PRIVATE parity_internals)
parity_strict_warnings(numparity_command)

if(PARITY_MAIN)
  parity_add_layer(parity_suite suite)
  target_link_libraries(parity_suite PUBLIC parity_cli PkgConfig::parity_criterion)
endif()
