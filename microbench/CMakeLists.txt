# llmsim-microbench. It builds alone, or as part of llmsim, where LLMSIM_CUDA asks for the program
# and the tests of host/ need no toolkit.
cmake_minimum_required(VERSION 3.22)
project(llmsim_microbench LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

add_library(microbench_host STATIC
  host/arguments.cpp host/formats.cpp host/plan.cpp host/reference.cpp host/report.cpp)
target_compile_features(microbench_host PUBLIC cxx_std_20)
target_include_directories(microbench_host PUBLIC .)
if(NOT PROJECT_IS_TOP_LEVEL)
  llmsim_compile_options(microbench_host -O2)
  llmsim_build_in_units(microbench_host)
endif()

if(TARGET llmsim_tests)
  add_library(microbench_tests OBJECT tests/attention_test.cpp tests/host_test.cpp)
  target_include_directories(microbench_tests PRIVATE ../tests/cpp ../include)
  target_link_libraries(microbench_tests PUBLIC microbench_host PRIVATE Catch2::Catch2)
  llmsim_compile_options(microbench_tests -O0)
  target_compile_options(microbench_tests PRIVATE -Wno-unknown-pragmas)  # The kernel's unrolling.
  llmsim_build_in_units(microbench_tests)
  target_link_libraries(llmsim_tests PRIVATE microbench_tests)
endif()

if(NOT PROJECT_IS_TOP_LEVEL AND NOT LLMSIM_CUDA)
  return()
endif()

find_package(CUDAToolkit 12 REQUIRED)
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")  # It need not be on the PATH.
endif()
# The last of each list also has PTX, which the driver compiles for later GPUs.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  if(CUDAToolkit_VERSION VERSION_LESS 12.8)
    set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
  else()
    set(CMAKE_CUDA_ARCHITECTURES 80-real 90-real 100)
  endif()
endif()
enable_language(CUDA)

# The kernels are a target of their own, in C++17, since CMake 3.22 cannot ask nvcc for C++20.
add_library(microbench_kernels STATIC gpu/kernels.cu)
target_include_directories(microbench_kernels PRIVATE .)
set_target_properties(microbench_kernels PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY None)

add_executable(llmsim-microbench
  gpu/attention.cpp gpu/copies.cpp gpu/device.cpp gpu/gemm.cpp gpu/main.cpp gpu/runtime.cpp)
target_link_libraries(llmsim-microbench PRIVATE
  microbench_host microbench_kernels CUDA::cublasLt CUDA::cudart_static)
set_target_properties(llmsim-microbench PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
find_library(NCCL_LIBRARY nccl HINTS "${CUDAToolkit_LIBRARY_DIR}")
if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
  target_sources(llmsim-microbench PRIVATE gpu/collectives.cpp)
  target_include_directories(llmsim-microbench SYSTEM PRIVATE "${NCCL_INCLUDE_DIR}")
  target_link_libraries(llmsim-microbench PRIVATE "${NCCL_LIBRARY}")
else()
  message(STATUS "NCCL was not found, so llmsim-microbench will time no collectives")
  target_sources(llmsim-microbench PRIVATE gpu/without_nccl.cpp)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  llmsim_compile_options(llmsim-microbench -O1)
  llmsim_build_in_units(llmsim-microbench)
endif()

install(TARGETS llmsim-microbench)
