# The readers of HDF5 and NetCDF, as the plug-in lib/numparity/hdf5_netcdf.so.

if(PARITY_HDF5)
  pkg_check_modules(parity_hdf5 QUIET IMPORTED_TARGET hdf5>=1.10.3 netcdf>=4.4 zlib)
  if(NOT parity_hdf5_FOUND AND NOT PARITY_HDF5 STREQUAL "AUTO")
    parity_missing("HDF5 or NetCDF" "libhdf5-dev and libnetcdf-dev")
  endif()
endif()
if(NOT PARITY_HDF5 OR NOT parity_hdf5_FOUND)
  message(STATUS "numparity: building without HDF5 and NetCDF")
  return()
endif()

parity_add_plugin(parity_hdf5_netcdf hdf5_netcdf
  base/arena.c base/array.c base/error.c base/listing.c base/number.c base/text.c tensor/shape.c)
target_link_libraries(parity_hdf5_netcdf PRIVATE PkgConfig::parity_hdf5)
