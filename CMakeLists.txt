cmake_minimum_required(VERSION 3.25)
project(gclab VERSION 0.1.0 LANGUAGES CXX)

option(GCLAB_BUILD_TESTS "Build the tests and the microbenchmarks" OFF)
option(GCLAB_UNITY "Compile each directory as one file, which shortens a first build" ON)
set(GCLAB_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
                    -fno-semantic-interposition)
if(GCLAB_SANITIZE)
  add_compile_options(-fsanitize=${GCLAB_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
  add_link_options(-fsanitize=${GCLAB_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

# Gives FOLDER the target gclab_FOLDER_headers, whose include path holds only <gclab/FOLDER/...> and the
# folder BELOW it. So an include that points upward does not compile.
function(gclab_folder_headers folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BELOW" "UMBRELLAS")
  set(view ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${view}/gclab)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/gclab/${folder} SYMBOLIC)
  foreach(umbrella IN LISTS arg_UMBRELLAS)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder}/${umbrella} ${view}/gclab/${umbrella} SYMBOLIC)
  endforeach()
  add_library(gclab_${folder}_headers INTERFACE)
  target_include_directories(gclab_${folder}_headers INTERFACE ${view})
  if(arg_BELOW)
    target_link_libraries(gclab_${folder}_headers INTERFACE gclab_${arg_BELOW}_headers)
  endif()
endfunction()

# Under GCLAB_UNITY, each directory of TARGET is compiled as one file. Most of a build is reading headers.
function(gclab_unite_directories target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GCLAB_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  # The compiler's inlining depends on the size of a file, so the kernels stay apart. The two dialects
  # give their steps the same names.
  list(FILTER sources EXCLUDE REGEX "collectors/kernels/|/cms/tracer.cpp$|/jdk7.cpp$|/build_info.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(GET directory FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

gclab_folder_headers(core)
gclab_folder_headers(numa BELOW core)
gclab_folder_headers(workers BELOW numa)
gclab_folder_headers(collectors BELOW workers UMBRELLAS gclab.hpp plugin.hpp)
gclab_folder_headers(bench BELOW collectors)

add_library(gclab SHARED)
add_library(gclab::gclab ALIAS gclab)
target_link_libraries(gclab PUBLIC gclab_collectors_headers Threads::Threads)
foreach(folder core numa workers collectors)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(gclab_${folder} OBJECT ${sources})
  set_target_properties(gclab_${folder} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(gclab_${folder} PRIVATE gclab_${folder}_headers fmt::fmt)
  target_link_libraries(gclab PRIVATE gclab_${folder})
  gclab_unite_directories(gclab_${folder})
endforeach()
target_link_libraries(gclab_numa PRIVATE PkgConfig::hwloc)
target_link_libraries(gclab_workers PRIVATE TBB::tbb)
if(GCLAB_SANITIZE MATCHES thread)
  # oneTBB's headers would report its own ordering as races. The tasks are in other files, and are checked.
  set_source_files_properties(workers/detail/executors/tbb_executor.cpp PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS GCLAB_TSAN)
endif()

enable_testing()
add_subdirectory(bench)
if(GCLAB_BUILD_TESTS)
  add_subdirectory(tests)
endif()
