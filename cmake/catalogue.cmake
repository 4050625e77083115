# The catalogue, as one generated source, whose path is left in `embedded`. The list of its files is
# an input too, so that a file that is removed or renamed also leaves the library.

add_executable(llmsim_embed_catalogue
  tools/embed_catalogue.cpp libsim/yaml/document.cpp libsim/base/text.cpp)
target_compile_features(llmsim_embed_catalogue PRIVATE cxx_std_20)
target_include_directories(llmsim_embed_catalogue PRIVATE include libsim)
target_link_libraries(llmsim_embed_catalogue PRIVATE fmt::fmt ${LLMSIM_YAML_TARGET})
llmsim_compile_options(llmsim_embed_catalogue -O0)

file(GLOB_RECURSE catalogue CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  hardware/*.yaml models/*.yaml scenarios/*.yaml studies/*.yaml)
list(SORT catalogue)
file(CONFIGURE OUTPUT catalogue_files.txt CONTENT "@catalogue@" @ONLY)
set(embedded "${PROJECT_BINARY_DIR}/embedded_catalogue.cpp")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND llmsim_embed_catalogue "${PROJECT_SOURCE_DIR}" "${embedded}" ${catalogue}
  DEPENDS ${catalogue} "${PROJECT_BINARY_DIR}/catalogue_files.txt" llmsim_embed_catalogue
  COMMENT "Embedding the catalogue"
  VERBATIM)
