# Writes the YAML files of the catalogue into one C++ source, so that the library needs
# no data folder at run time. Usage: cmake -DROOT=<source> -DOUTPUT=<file> -P embed_catalogue.cmake
file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/hardware/*.yaml" "${ROOT}/models/*.yaml"
  "${ROOT}/scenarios/*.yaml" "${ROOT}/studies/*.yaml")
list(SORT files)
set(entries "")
foreach(path IN LISTS files)
  file(READ "${ROOT}/${path}" text)
  string(APPEND entries "      {\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"yaml/embedded.hpp\"

std::span<const llmsim::EmbeddedFile> llmsim::embedded_files() {
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
")
