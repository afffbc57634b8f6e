# Defines isotach::netcdf, if the NetCDF C library is there. The installed package runs this file too, since the library is
# the consumer's. Not every installation has a package file, and Debian's names libraries that it does not bring.

if(TARGET isotach::netcdf OR CMAKE_DISABLE_FIND_PACKAGE_netCDF)
    return()
endif()

find_path(ISOTACH_NETCDF_INCLUDE_DIR netcdf.h HINTS ${netCDF_ROOT} ENV netCDF_ROOT PATH_SUFFIXES include)
find_library(ISOTACH_NETCDF_LIBRARY netcdf HINTS ${netCDF_ROOT} ENV netCDF_ROOT PATH_SUFFIXES lib lib64)
if(ISOTACH_NETCDF_INCLUDE_DIR AND ISOTACH_NETCDF_LIBRARY)
    add_library(isotach::netcdf INTERFACE IMPORTED ${isotach_scope})
    target_include_directories(isotach::netcdf INTERFACE ${ISOTACH_NETCDF_INCLUDE_DIR})
    target_link_libraries(isotach::netcdf INTERFACE isotach::isotach ${ISOTACH_NETCDF_LIBRARY} ${CMAKE_DL_LIBS})
endif()
