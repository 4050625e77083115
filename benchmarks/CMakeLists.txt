# Built only on request, by ./dev bench graph, at the core's own level of optimisation.
add_executable(llmsim_graph_benchmark graph.cpp)
target_link_libraries(llmsim_graph_benchmark PRIVATE llmsim_core)
llmsim_compile_options(llmsim_graph_benchmark -O2)
