version: 1
model: gemma-3-27b
system: h200
isl: 2k
osl: 256
isl_cv: 0.5
turns: 4
turn_isl: 200
think_time: 10 s
images: 2
image_size: 640x480
host_cache: 200 GB
decode_cp: 2
as_of: Oct 2025
