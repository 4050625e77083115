# The shared library llmsim::llmsim and its CMake package. Every dependency is private, so the
# exported targets are the whole package.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(llmsim SHARED)
add_library(llmsim::llmsim ALIAS llmsim)
target_link_libraries(llmsim PRIVATE llmsim_core)
target_compile_features(llmsim PUBLIC cxx_std_20)
target_include_directories(llmsim PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
set_target_properties(llmsim PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH_USE_LINK_PATH ON)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/llmsim")
write_basic_package_version_file(llmsimConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS llmsim EXPORT llmsim)
install(DIRECTORY include/llmsim TYPE INCLUDE)
install(EXPORT llmsim NAMESPACE llmsim:: FILE llmsimConfig.cmake DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/llmsimConfigVersion.cmake" DESTINATION "${package_dir}")
