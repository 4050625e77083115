// GEMMs through cuBLASLt.
//
// cuBLASLt is column-major, so row-major weights [n, k] are its A [k, n], activations [m, k] its
// B [k, m], and the output [m, n] its D [n, m] = transpose(A) B. That is the "TN" form that FP8 and
// FP4 require. Their other rule, 16-byte alignment, falls on n and k and leaves m free.

#include <cublasLt.h>

#include <array>
#include <bit>
#include <stdexcept>
#include <string>

#include "gpu/benchmarks.hpp"
#include "gpu/runtime.hpp"

#define MICROBENCH_HAS_FP4 (CUBLAS_VER_MAJOR * 100 + CUBLAS_VER_MINOR >= 1208)

namespace microbench {
namespace {

using Library = Owned<cublasLtHandle_t, cublasLtDestroy>;
using Operation = Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy>;
using Layout = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;
using Preference = Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy>;

constexpr std::uint64_t workspace_bytes = 32 << 20;  // The manual's advice for Hopper and later.
constexpr std::uint64_t activation_seed = 1;
constexpr std::uint64_t weight_seed = 2;

void check_cublas(cublasStatus_t status, std::string_view call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  cudaGetLastError();  // Clears what the library may have left.
  const std::string message = std::string(call) + ": " + cublasLtGetStatusString(status);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) throw Unsupported(message);
  throw std::runtime_error(message);
}

cudaDataType_t data_type(Format format) {
  if (format == Format::bf16) return CUDA_R_16BF;
  if (format == Format::fp8) return CUDA_R_8F_E4M3;
#if MICROBENCH_HAS_FP4
  return CUDA_R_4F_E2M1;
#else
  throw Unsupported("FP4 needs a build with CUDA 12.8 or later");
#endif
}

Library open_library() {
  cublasLtHandle_t library = nullptr;
  check_cublas(cublasLtCreate(&library), "cublasLtCreate");
  return Library(library);
}

/// A packed column-major matrix. The sizes count elements, in FP4 too.
Layout make_layout(cudaDataType_t type, std::int64_t rows, std::int64_t columns) {
  cublasLtMatrixLayout_t layout = nullptr;
  check_cublas(cublasLtMatrixLayoutCreate(&layout, type, rows, columns, rows),
               "cublasLtMatrixLayoutCreate");
  return Layout(layout);
}

/// T must be the type that cublasLt.h gives for the attribute.
template <typename T>
void set(const Operation& operation, cublasLtMatmulDescAttributes_t attribute, T value) {
  check_cublas(cublasLtMatmulDescSetAttribute(operation.get(), attribute,
                                              static_cast<const void*>(&value), sizeof(T)),
               "cublasLtMatmulDescSetAttribute");
}

Operation make_operation(Format format) {
  cublasLtMatmulDesc_t created = nullptr;
  check_cublas(cublasLtMatmulDescCreate(&created, CUBLAS_COMPUTE_32F, CUDA_R_32F),
               "cublasLtMatmulDescCreate");
  Operation operation(created);
  set<std::int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
  set<std::int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSB, CUBLAS_OP_N);
  // As serving engines do (SGLang's fp8_utils.py).
  if (format == Format::fp8) set<std::int8_t>(operation, CUBLASLT_MATMUL_DESC_FAST_ACCUM, 1);
#if MICROBENCH_HAS_FP4
  if (format == Format::nvfp4) {
    for (const auto mode : {CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_DESC_B_SCALE_MODE}) {
      set<std::int32_t>(operation, mode, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3);
    }
  }
#endif
  return operation;
}

/// An operand's scales as cuBLASLt reads them, filling a multiple of 256 bytes for alignment.
std::vector<std::uint8_t> scale_bytes(const GemmShape& shape, std::int64_t rows,
                                      std::uint64_t seed) {
  if (shape.format == Format::nvfp4) return tiled_scales(seed, rows, shape.k);
  const auto scalar = std::bit_cast<std::array<std::uint8_t, sizeof(float)>>(fp8_scale);
  std::vector<std::uint8_t> bytes(scalar.begin(), scalar.end());
  bytes.resize(256);
  return bytes;
}

/// Copies of a [rows, k] operand on the GPU. They differ in their values and share their scales.
class Matrices {
 public:
  Matrices(const GemmShape& shape, std::int64_t rows, int copies, const Pattern& data,
           const std::vector<std::uint8_t>& scales)
      : value_stride_(bytes_of(shape.format, rows * shape.k)),
        scale_stride_(std::ssize(scales)),
        values_(copies * value_stride_, data.period()),
        scales_(copies * scale_stride_, scales) {}

  [[nodiscard]] const void* values(int copy) const { return values_.at(copy * value_stride_); }
  [[nodiscard]] const void* scales(int copy) const { return scales_.at(copy * scale_stride_); }

 private:
  std::int64_t value_stride_;
  std::int64_t scale_stride_;
  Buffer values_;
  Buffer scales_;
};

/// One shape, with the algorithm that the library's heuristic ranks first.
class Matmul {
 public:
  Matmul(const Library& library, const GemmShape& shape, const Matrices& activations,
         const Matrices& weights)
      : library_(library.get()),
        format_(shape.format),
        activations_(activations),
        weights_(weights),
        operation_(make_operation(format_)),
        a_(make_layout(data_type(format_), shape.k, shape.n)),
        b_(make_layout(data_type(format_), shape.k, shape.m)),
        d_(make_layout(CUDA_R_16BF, shape.n, shape.m)),
        workspace_(workspace_bytes) {
    point_at_scales(0);  // The heuristic refuses block scaling without them.
    choose_algorithm();
  }

  /// Multiplies by one copy of the weights. With beta 0, C is the output and is not read.
  void enqueue(int copy, void* output, cudaStream_t stream) const {
    const float alpha = 1;
    const float beta = 0;
    point_at_scales(copy);
    check_cublas(cublasLtMatmul(library_, operation_.get(), &alpha, weights_.values(copy), a_.get(),
                                activations_.values(0), b_.get(), &beta, output, d_.get(), output,
                                d_.get(), &choice_.algo, workspace_.at(), workspace_bytes, stream),
                 "cublasLtMatmul");
  }

 private:
  void point_at_scales(int copy) const {
    if (format_ == Format::bf16) return;  // A scale on a wide type is an error.
    set<const void*>(operation_, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, weights_.scales(copy));
    set<const void*>(operation_, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, activations_.scales(0));
  }

  // The preference assumes operands aligned to 256 bytes, as every copy is.
  void choose_algorithm() {
    cublasLtMatmulPreference_t created = nullptr;
    check_cublas(cublasLtMatmulPreferenceCreate(&created), "cublasLtMatmulPreferenceCreate");
    const Preference preference(created);
    check_cublas(
        cublasLtMatmulPreferenceSetAttribute(created, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                             &workspace_bytes, sizeof workspace_bytes),
        "cublasLtMatmulPreferenceSetAttribute");
    int found = 0;
    check_cublas(cublasLtMatmulAlgoGetHeuristic(library_, operation_.get(), a_.get(), b_.get(),
                                                d_.get(), d_.get(), created, 1, &choice_, &found),
                 "cublasLtMatmulAlgoGetHeuristic");
    if (found == 0) throw Unsupported("cuBLASLt has no algorithm for it");
  }

  cublasLtHandle_t library_;
  Format format_;
  const Matrices& activations_;
  const Matrices& weights_;
  Operation operation_;
  Layout a_;
  Layout b_;
  Layout d_;
  Buffer workspace_;
  cublasLtMatmulHeuristicResult_t choice_{};
};

/// Only the weights rotate: in a model, the activations have just been written and may be in L2.
double time_gemm(const DeviceInfo& device, const Library& library, const GemmShape& shape,
                 const Pattern& activation_data, const Pattern& weight_data) {
  const Rotation rotation =
      rotate_past_cache(bytes_of(shape.format, shape.n * shape.k), device.l2_bytes);
  const Matrices activations(shape, shape.m, 1, activation_data,
                             scale_bytes(shape, shape.m, activation_seed));
  const Matrices weights(shape, shape.n, rotation.copies, weight_data,
                         scale_bytes(shape, shape.n, weight_seed));
  const Buffer output(bytes_of(Format::bf16, shape.m * shape.n));
  const Matmul matmul(library, shape, activations, weights);
  const auto enqueue = [&](cudaStream_t stream, int call) {
    matmul.enqueue(call % rotation.copies, output.at(), stream);
  };
  const double time_us = time_graph(rotation.calls, enqueue, [&] { output.poison(); });

  const Operand last_weights{weight_data, (rotation.copies - 1) * shape.n * shape.k, weight_seed};
  output.verify_bf16(expect_gemm(shape, {activation_data, 0, activation_seed}, last_weights));
  return time_us;
}

}  // namespace

std::string cublaslt_version() { return library_version(static_cast<int>(cublasLtGetVersion())); }

void measure_gemms(const DeviceInfo& device, Report& report) {
  const Library library = open_library();
  for (const Format format : gemm_formats(device.compute_capability)) {
    report.attempt(name_of(format), [&] {
      data_type(format);  // If this build lacks the format, says so once and not for each shape.
      const Pattern activation_data(format, activation_seed);
      const Pattern weight_data(format, weight_seed);
      for (const GemmShape& shape : gemm_plan(format)) {
        report.record(case_of(shape), [&] {
          return time_gemm(device, library, shape, activation_data, weight_data);
        });
      }
    });
  }
}

}  // namespace microbench
