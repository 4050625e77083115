# Most of a small file's compile time goes on the headers and templates that its neighbours use too.
# So files are compiled in units: generated sources that include several files of one folder.
# CMake's own unity builds name files by absolute paths, which would tie ccache to one checkout.

set(LLMSIM_FILES_PER_UNIT 8)  # More would slow the rebuild after an edit.

# ./dev lints every unit in lint/, so that of a folder that has gone must go too.
file(REMOVE_RECURSE "${llmsim_BINARY_DIR}/lint")

# Writes a unit, unless it is there already with the same files.
function(llmsim_write_unit unit)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"  // NOLINT(bugprone-suspicious-include)\n")
  list(JOIN ARGN "" content)
  file(CONFIGURE OUTPUT "${unit}" CONTENT "@content@" @ONLY)
endfunction()

# Adds to `target` as few units of equal length as hold the files that follow.
function(llmsim_add_units target name)
  list(LENGTH ARGN files)
  math(EXPR last "(${files} - 1) / ${LLMSIM_FILES_PER_UNIT}")
  foreach(index RANGE ${last})
    math(EXPR first "${files} * ${index} / (${last} + 1)")
    math(EXPR length "${files} * (${index} + 1) / (${last} + 1) - ${first}")
    list(SUBLIST ARGN ${first} ${length} members)
    set(unit "${llmsim_BINARY_DIR}/units/${name}_${index}.cpp")
    llmsim_write_unit("${unit}" ${members})
    target_sources(${target} PRIVATE "${unit}")
  endforeach()
endfunction()

# Adds a target that is not built, so that compile_commands.json has the flags of `target` for the
# sources that follow. Editors and clang-tidy read them there.
function(llmsim_export_flags target)
  add_library(${target}_flags OBJECT EXCLUDE_FROM_ALL ${ARGN})
  foreach(name COMPILE_DEFINITIONS COMPILE_FEATURES COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES)
    get_property(value TARGET ${target} PROPERTY ${name})
    set_property(TARGET ${target}_flags PROPERTY ${name} "${value}")
  endforeach()
endfunction()

# Replaces a target's sources by units. Call it once the target has its flags and libraries.
# For clang-tidy, each folder is also written as one unit in lint/.
function(llmsim_build_in_units target)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  set_property(TARGET ${target} PROPERTY SOURCES "")
  target_include_directories(${target} PRIVATE "${llmsim_SOURCE_DIR}")

  set(names "")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${llmsim_SOURCE_DIR}")
    cmake_path(GET source PARENT_PATH folder)
    string(REGEX MATCH "^[^/]+(/[^/]+)?" folder "${folder}")  # Deeper folders share their units.
    string(MAKE_C_IDENTIFIER "${folder}" name)
    list(APPEND names ${name})
    list(APPEND files_of_${name} "${source}")
  endforeach()
  list(REMOVE_DUPLICATES names)

  foreach(name IN LISTS names)
    llmsim_add_units(${target} ${name} ${files_of_${name}})
    llmsim_write_unit("${llmsim_BINARY_DIR}/lint/${name}.cpp" ${files_of_${name}})
    list(APPEND sources "${llmsim_BINARY_DIR}/lint/${name}.cpp")
  endforeach()
  if(CMAKE_EXPORT_COMPILE_COMMANDS)
    llmsim_export_flags(${target} ${sources})
  endif()
endfunction()
