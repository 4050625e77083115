# Finds the installed libraries, and gathers them in the target llmsim_dependencies. Nothing is
# downloaded: a build that lacks some stops with one message that names them all.

find_package(Threads REQUIRED)
find_package(Eigen3 QUIET NO_MODULE)  # No one version request accepts both 3.4 and 5.
find_package(fmt 9 QUIET)
find_package(yaml-cpp QUIET)
find_package(TBB 2021.6 QUIET CONFIG COMPONENTS tbb)  # The first with tbb::finalize.
# Some distributions of Boost have no CMake package, and only its headers are used.
find_path(LLMSIM_BOOST_INCLUDE_DIR boost/graph/adjacency_list.hpp)
if(LLMSIM_TESTS)
  find_package(Catch2 QUIET)
endif()

set(missing "")
if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.4)
  list(APPEND missing libeigen3-dev)
endif()
if(NOT LLMSIM_BOOST_INCLUDE_DIR)
  list(APPEND missing libboost-graph-dev)
endif()
if(NOT fmt_FOUND)
  list(APPEND missing libfmt-dev)
endif()
if(NOT yaml-cpp_FOUND)
  list(APPEND missing libyaml-cpp-dev)
endif()
if(NOT TBB_FOUND)
  list(APPEND missing libtbb-dev)
endif()
if(LLMSIM_TESTS AND NOT Catch2_FOUND)
  list(APPEND missing catch2)
endif()
if(LLMSIM_PYTHON)
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
  if(NOT Python_FOUND)
    list(APPEND missing python3-dev)
  endif()
endif()
if(missing)
  list(JOIN missing " " packages)
  message(FATAL_ERROR
    "llmsim needs libraries that were not found, or are too old. On Debian 12 or later:\n"
    "  sudo apt-get install ${packages}\n"
    "For libraries installed elsewhere, set CMAKE_PREFIX_PATH. See docs/install.md.")
endif()

if(TARGET yaml-cpp::yaml-cpp)  # Its name from 0.8 on.
  set(LLMSIM_YAML_TARGET yaml-cpp::yaml-cpp)
else()
  set(LLMSIM_YAML_TARGET yaml-cpp)
endif()

add_library(llmsim_dependencies INTERFACE)
target_include_directories(llmsim_dependencies SYSTEM INTERFACE "${LLMSIM_BOOST_INCLUDE_DIR}")
target_link_libraries(llmsim_dependencies INTERFACE
  Eigen3::Eigen fmt::fmt ${LLMSIM_YAML_TARGET} TBB::tbb Threads::Threads)
