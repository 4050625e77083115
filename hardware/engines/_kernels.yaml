# Kernel constants that all engines share.
version: 1
source: fitted to the kernel timings of github.com/ai-dynamo/aiconfigurator (Apache-2.0)
gemm:
  - {architecture: ampere, for: bf16, floor: 5.09 us, bandwidth_share: 0.819, flops_share: 0.866, unhidden: 0.307, input_passes: 2.18, output_passes: 2, serial_walk: 0.0966 us, lost_wave: 0.0378}
  - {architecture: ampere, for: int4, floor: 11.3 us, bandwidth_share: 1, flops_share: 0.887, unhidden: 0.0595, input_passes: 3.76, output_passes: 2.85, serial_walk: 0 us, lost_wave: 0.226}
  - {architecture: blackwell, for: bf16, floor: 2.08 us, bandwidth_share: 0.819, flops_share: 0.697, unhidden: 0.141, input_passes: 0, output_passes: 0.351, serial_walk: 0.433 us, lost_wave: 0.0873}
  - {architecture: blackwell, for: fp8, floor: 14.3 us, bandwidth_share: 0.783, flops_share: 0.685, unhidden: 0.192, input_passes: 8.65, output_passes: 0.58, serial_walk: 0.174 us, lost_wave: 0.28}
  - {architecture: blackwell, for: fp8-block, floor: 5.65 us, bandwidth_share: 0.9, flops_share: 0.705, unhidden: 0.148, input_passes: 2.94, output_passes: 2.26, serial_walk: 0.41 us, lost_wave: 0.216}
  - {architecture: blackwell, for: nvfp4, floor: 6.41 us, bandwidth_share: 0.776, flops_share: 0.528, unhidden: 0.0754, input_passes: 4.18, output_passes: 1.91, serial_walk: 1.22 us, lost_wave: 0.612}
  - {architecture: blackwell-ultra, for: bf16, floor: 1.91 us, bandwidth_share: 0.812, flops_share: 0.725, unhidden: 0.148, input_passes: 0, output_passes: 0, serial_walk: 0.424 us, lost_wave: 0.0727}
  - {architecture: blackwell-ultra, for: fp8, floor: 13.6 us, bandwidth_share: 0.791, flops_share: 0.728, unhidden: 0.215, input_passes: 8.58, output_passes: 0.46, serial_walk: 0.192 us, lost_wave: 0.279}
  - {architecture: blackwell-ultra, for: fp8-block, floor: 5.14 us, bandwidth_share: 0.867, flops_share: 0.779, unhidden: 0.169, input_passes: 2.79, output_passes: 2.27, serial_walk: 0.412 us, lost_wave: 0.235}
  - {architecture: blackwell-ultra, for: nvfp4, floor: 7.21 us, bandwidth_share: 0.733, flops_share: 0.474, unhidden: 0.204, input_passes: 3.96, output_passes: 4.59, serial_walk: 0.86 us, lost_wave: 1}
  - {architecture: hopper, for: bf16, floor: 2.76 us, bandwidth_share: 0.857, flops_share: 0.81, unhidden: 0.0734, input_passes: 0, output_passes: 0.866, serial_walk: 0.311 us, lost_wave: 0.118}
  - {architecture: hopper, for: fp8, floor: 12.1 us, bandwidth_share: 0.846, flops_share: 0.776, unhidden: 0.0595, input_passes: 7.72, output_passes: 1.17, serial_walk: 0.195 us, lost_wave: 0}
  - {architecture: hopper, for: fp8-block, floor: 4.21 us, bandwidth_share: 1, flops_share: 0.64, unhidden: 0.652, input_passes: 4.09, output_passes: 1.73, serial_walk: 0.0442 us, lost_wave: 0.529}
decode_attention:
  - {architecture: ampere, for: gqa-bf16, floor: 17.2 us, bandwidth_share: 0.773, flops_share: 0.6, unhidden: 0.174, block_time: 0.955 us, serial_scan: 2.39 us, split_length: 3656}
  - {architecture: blackwell, for: gqa-bf16, floor: 10.4 us, bandwidth_share: 0.966, flops_share: 0.6, unhidden: 0.409, block_time: 0.563 us, serial_scan: 0.303 us, split_length: 16384}
  - {architecture: blackwell, for: gqa-fp8, floor: 10.6 us, bandwidth_share: 1, flops_share: 0.6, unhidden: 0.0595, block_time: 0.736 us, serial_scan: 0.303 us, split_length: 16384}
  - {architecture: blackwell-ultra, for: gqa-bf16, floor: 10.3 us, bandwidth_share: 0.95, flops_share: 0.6, unhidden: 0.457, block_time: 0.479 us, serial_scan: 0.264 us, split_length: 16384}
  - {architecture: blackwell-ultra, for: gqa-fp8, floor: 10.4 us, bandwidth_share: 1, flops_share: 0.6, unhidden: 0.0605, block_time: 0.636 us, serial_scan: 0.248 us, split_length: 16384}
  - {architecture: hopper, for: gqa-bf16, floor: 10.8 us, bandwidth_share: 0.885, flops_share: 0.6, unhidden: 0.0829, block_time: 2.4 us, serial_scan: 3.26 us, split_length: 1372}
  - {architecture: hopper, for: gqa-fp8, floor: 8.04 us, bandwidth_share: 0.896, flops_share: 0.6, unhidden: 0.0852, block_time: 0.473 us, serial_scan: 0.362 us, split_length: 15565}
  - {architecture: blackwell, for: mla-bf16, floor: 10.3 us, bandwidth_share: 0.712, flops_share: 1, unhidden: 0.0595, block_time: 0.85 us, serial_scan: 2.2 us, split_length: 3553}
  - {architecture: blackwell, for: mla-fp8, floor: 9.49 us, bandwidth_share: 0.912, flops_share: 1, unhidden: 0.9, block_time: 3.58 us, serial_scan: 1.51 us, split_length: 4270}
  - {architecture: blackwell-ultra, for: mla-bf16, floor: 9.18 us, bandwidth_share: 0.704, flops_share: 1, unhidden: 0.0595, block_time: 0.859 us, serial_scan: 2.54 us, split_length: 3277}
  - {architecture: blackwell-ultra, for: mla-fp8, floor: 8.28 us, bandwidth_share: 0.86, flops_share: 1, unhidden: 0.857, block_time: 3.11 us, serial_scan: 3.2 us, split_length: 1720}
  - {architecture: hopper, for: mla-bf16, floor: 13.8 us, bandwidth_share: 0.94, flops_share: 1, unhidden: 0.46, block_time: 4.12 us, serial_scan: 3.03 us, split_length: 1290}
  - {architecture: hopper, for: mla-fp8, floor: 13 us, bandwidth_share: 0.894, flops_share: 0.424, unhidden: 0.366, block_time: 5.67 us, serial_scan: 3.32 us, split_length: 1444}
prefill_attention:
  - {architecture: ampere, for: gqa-bf16, floor: 7.44 us, bandwidth_share: 0.436, flops_share: 0.626, block_time: 0 us, critical_path: 0.755, softmax_time: 0.298 us}
  - {architecture: blackwell, for: gqa-bf16, floor: 13.8 us, bandwidth_share: 0.384, flops_share: 0.901, block_time: 4.12 us, critical_path: 1.83, softmax_time: 0.396 us}
  - {architecture: blackwell, for: gqa-fp8, floor: 13.2 us, bandwidth_share: 0.605, flops_share: 0.62, block_time: 4.21 us, critical_path: 2.21, softmax_time: 0.393 us}
  - {architecture: blackwell-ultra, for: gqa-bf16, floor: 12.9 us, bandwidth_share: 0.416, flops_share: 0.832, block_time: 3.93 us, critical_path: 1.69, softmax_time: 0.182 us}
  - {architecture: blackwell-ultra, for: gqa-fp8, floor: 12.7 us, bandwidth_share: 0.563, flops_share: 0.732, block_time: 3.86 us, critical_path: 2.13, softmax_time: 0.223 us}
  - {architecture: hopper, for: gqa-bf16, floor: 13.3 us, bandwidth_share: 0.849, flops_share: 0.669, block_time: 5.42 us, critical_path: 0.834, softmax_time: 0.29 us}
  - {architecture: hopper, for: gqa-fp8, floor: 12.5 us, bandwidth_share: 1, flops_share: 0.621, block_time: 5.74 us, critical_path: 1.09, softmax_time: 0.529 us}
  - {architecture: blackwell, for: mla-bf16, floor: 12.5 us, bandwidth_share: 0.764, flops_share: 0.703, block_time: 0.678 us, critical_path: 1.27, softmax_time: 0.202 us}
  - {architecture: blackwell, for: mla-fp8, floor: 15.1 us, bandwidth_share: 0.534, flops_share: 0.901, block_time: 3.81 us, critical_path: 1.48, softmax_time: 0.501 us}
  - {architecture: blackwell-ultra, for: mla-bf16, floor: 11.5 us, bandwidth_share: 0.825, flops_share: 0.743, block_time: 0.609 us, critical_path: 1.21, softmax_time: 0.124 us}
  - {architecture: blackwell-ultra, for: mla-fp8, floor: 14 us, bandwidth_share: 0.72, flops_share: 0.865, block_time: 4.69 us, critical_path: 1.36, softmax_time: 0.29 us}
  - {architecture: hopper, for: mla-bf16, floor: 14.2 us, bandwidth_share: 0.921, flops_share: 0.707, block_time: 0.26 us, critical_path: 1.45, softmax_time: 0.156 us}
  - {architecture: hopper, for: mla-fp8, floor: 14.4 us, bandwidth_share: 0.512, flops_share: 0.761, block_time: 2.51 us, critical_path: 1.7, softmax_time: 0.942 us}
moe:
  - {architecture: ampere, for: bf16, floor: 33.9 us, bandwidth_share: 0.44, flops_share: 0.526, row_passes: 14.6, token_passes: 7.62, tile_time: 0.324 us, routing_time: 100 us, skew: 3.07}
  - {architecture: blackwell, for: bf16, floor: 24.2 us, bandwidth_share: 0.894, flops_share: 0.942, row_passes: 21, token_passes: 15.7, tile_time: 0.582 us, routing_time: 8.65 us, skew: 1.39}
  - {architecture: blackwell, for: fp8, floor: 26.4 us, bandwidth_share: 0.926, flops_share: 1, row_passes: 20.9, token_passes: 20.5, tile_time: 0.631 us, routing_time: 8.06 us, skew: 1.35}
  - {architecture: blackwell, for: fp8-block, floor: 30 us, bandwidth_share: 0.992, flops_share: 0.583, row_passes: 4.37, token_passes: 10.8, tile_time: 3.1 us, routing_time: 0 us, skew: 1.64}
  - {architecture: blackwell, for: mxfp4, floor: 17.4 us, bandwidth_share: 0.882, flops_share: 0.27, row_passes: 6.23, token_passes: 19.2, tile_time: 0 us, routing_time: 37.7 us, skew: 1.4}
  - {architecture: blackwell, for: nvfp4, floor: 32.7 us, bandwidth_share: 0.992, flops_share: 0.892, row_passes: 15.2, token_passes: 23, tile_time: 2.18 us, routing_time: 6.25 us, skew: 1.45}
  - {architecture: blackwell-ultra, for: bf16, floor: 23.2 us, bandwidth_share: 0.871, flops_share: 0.944, row_passes: 20, token_passes: 12.8, tile_time: 0.651 us, routing_time: 6.38 us, skew: 1.41}
  - {architecture: blackwell-ultra, for: fp8, floor: 24.7 us, bandwidth_share: 0.879, flops_share: 1, row_passes: 18.7, token_passes: 22.4, tile_time: 0.614 us, routing_time: 7.45 us, skew: 1.33}
  - {architecture: blackwell-ultra, for: fp8-block, floor: 28.9 us, bandwidth_share: 0.973, flops_share: 0.585, row_passes: 4.68, token_passes: 10.6, tile_time: 3.06 us, routing_time: 0 us, skew: 1.65}
  - {architecture: blackwell-ultra, for: mxfp4, floor: 16.2 us, bandwidth_share: 0.885, flops_share: 0.166, row_passes: 6.11, token_passes: 17.5, tile_time: 0 us, routing_time: 39.4 us, skew: 1.33}
  - {architecture: blackwell-ultra, for: nvfp4, floor: 29.7 us, bandwidth_share: 1, flops_share: 0.69, row_passes: 13, token_passes: 20.2, tile_time: 2.05 us, routing_time: 6.9 us, skew: 1.58}
  - {architecture: hopper, for: bf16, floor: 24.2 us, bandwidth_share: 0.879, flops_share: 0.756, row_passes: 14.9, token_passes: 10.1, tile_time: 0.132 us, routing_time: 13.5 us, skew: 1.26}
  - {architecture: hopper, for: fp8, floor: 25.9 us, bandwidth_share: 0.9, flops_share: 0.813, row_passes: 12.7, token_passes: 14.3, tile_time: 0.575 us, routing_time: 5.8 us, skew: 1.28}
  - {architecture: hopper, for: fp8-block, floor: 25.4 us, bandwidth_share: 0.995, flops_share: 0.369, row_passes: 30.3, token_passes: 8.01, tile_time: 1.93 us, routing_time: 2.75 us, skew: 1.48}
  - {architecture: hopper, for: mxfp4, floor: 72.7 us, bandwidth_share: 1, flops_share: 0.403, row_passes: 60, token_passes: 72.1, tile_time: 1.24 us, routing_time: 79.8 us, skew: 1.56}
collective:
  - {architecture: ampere, for: all_reduce, small_floor: 8.11 us, small_rank_time: 1.75 us, small_share: 0.313, bulk_floor: 42.1 us, bulk_rank_time: 0 us, bulk_share: 0.669, switch_share: 0.3}
  - {architecture: blackwell, for: all_reduce, small_floor: 5.43 us, small_rank_time: 2.6 us, small_share: 0.355, bulk_floor: 48.3 us, bulk_rank_time: 1.23 us, bulk_share: 0.734, switch_share: 0.413}
  - {architecture: blackwell-ultra, for: all_reduce, small_floor: 5.51 us, small_rank_time: 2.49 us, small_share: 0.306, bulk_floor: 16.6 us, bulk_rank_time: 5.48 us, bulk_share: 0.673, switch_share: 0.432}
  - {architecture: hopper, for: all_reduce, small_floor: 3.54 us, small_rank_time: 1.62 us, small_share: 0.363, bulk_floor: 19.4 us, bulk_rank_time: 1.68 us, bulk_share: 0.717, switch_share: 0.516}
  - {architecture: ampere, for: custom_all_reduce, small_floor: 3.28 us, small_rank_time: 0.354 us, small_share: 0.295, bulk_floor: 49.5 us, bulk_rank_time: 3.68 us, bulk_share: 0.716, switch_share: 0.3}
  - {architecture: blackwell, for: custom_all_reduce, small_floor: 4.4 us, small_rank_time: 0.167 us, small_share: 0.371, bulk_floor: 4.75 us, bulk_rank_time: 6.61 us, bulk_share: 0.668, switch_share: 0.29}
  - {architecture: blackwell-ultra, for: custom_all_reduce, small_floor: 4.13 us, small_rank_time: 0.173 us, small_share: 0.367, bulk_floor: 2.16 us, bulk_rank_time: 7.71 us, bulk_share: 0.691, switch_share: 0.283}
  - {architecture: hopper, for: custom_all_reduce, small_floor: 2.42 us, small_rank_time: 0.13 us, small_share: 0.335, bulk_floor: 0 us, bulk_rank_time: 5.31 us, bulk_share: 0.719, switch_share: 0.558}
  - {architecture: ampere, for: all_gather, small_floor: 9.44 us, small_rank_time: 0.769 us, small_share: 0.231, bulk_floor: 51.3 us, bulk_rank_time: 0 us, bulk_share: 0.612, switch_share: 0.3}
  - {architecture: ampere, for: all_to_all, small_floor: 11.9 us, small_rank_time: 0.233 us, small_share: 0.252, bulk_floor: 46.6 us, bulk_rank_time: 0 us, bulk_share: 0.638, switch_share: 0.3}
  - {architecture: ampere, for: reduce_scatter, small_floor: 9.13 us, small_rank_time: 0.721 us, small_share: 0.253, bulk_floor: 42 us, bulk_rank_time: 0.557 us, bulk_share: 0.655, switch_share: 0.3}
  - {architecture: blackwell, for: all_gather, small_floor: 6.95 us, small_rank_time: 1.37 us, small_share: 0.289, bulk_floor: 31.2 us, bulk_rank_time: 2.5 us, bulk_share: 0.702, switch_share: 0.6}
  - {architecture: blackwell, for: all_to_all, small_floor: 10.5 us, small_rank_time: 0.309 us, small_share: 0.231, bulk_floor: 26.5 us, bulk_rank_time: 0 us, bulk_share: 0.557, switch_share: 0.6}
  - {architecture: blackwell, for: reduce_scatter, small_floor: 7.06 us, small_rank_time: 1.25 us, small_share: 0.3, bulk_floor: 33.4 us, bulk_rank_time: 1.75 us, bulk_share: 0.68, switch_share: 0.6}
  - {architecture: blackwell-ultra, for: all_gather, small_floor: 6.55 us, small_rank_time: 1.25 us, small_share: 0.283, bulk_floor: 34.6 us, bulk_rank_time: 2.07 us, bulk_share: 0.707, switch_share: 0.6}
  - {architecture: blackwell-ultra, for: all_to_all, small_floor: 10.8 us, small_rank_time: 0.186 us, small_share: 0.258, bulk_floor: 21.1 us, bulk_rank_time: 0 us, bulk_share: 0.556, switch_share: 0.6}
  - {architecture: blackwell-ultra, for: reduce_scatter, small_floor: 6.78 us, small_rank_time: 1.2 us, small_share: 0.306, bulk_floor: 35.4 us, bulk_rank_time: 1.31 us, bulk_share: 0.685, switch_share: 0.6}
  - {architecture: hopper, for: all_gather, small_floor: 4.2 us, small_rank_time: 0.839 us, small_share: 0.234, bulk_floor: 24.9 us, bulk_rank_time: 0 us, bulk_share: 0.673, switch_share: 0.6}
  - {architecture: hopper, for: all_to_all, small_floor: 9.11 us, small_rank_time: 0 us, small_share: 0.388, bulk_floor: 26.3 us, bulk_rank_time: 0.0138 us, bulk_share: 0.668, switch_share: 0.6}
  - {architecture: hopper, for: reduce_scatter, small_floor: 4.25 us, small_rank_time: 0.79 us, small_share: 0.276, bulk_floor: 20.8 us, bulk_rank_time: 0 us, bulk_share: 0.659, switch_share: 0.6}
exchange:
  - {for: low_latency_dispatch, floor: 16 us, link_share: 0.6, network_hops: 1.5, nic_share: 0.93}
  - {for: throughput_dispatch, floor: 40 us, link_share: 0.6, network_hops: 12, nic_share: 0.7}
  - {for: low_latency_combine, floor: 16 us, link_share: 0.6, network_hops: 1.5, nic_share: 0.93}
  - {for: throughput_combine, floor: 40 us, link_share: 0.6, network_hops: 12, nic_share: 0.7}
