find_package(GTest REQUIRED)
include(GoogleTest)

# One executable, FOLDER_tests, from every *_test.cpp below tests/FOLDER. Further arguments are libraries.
function(gclab_test_folder folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  target_include_directories(${folder}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # Tests spend their time in the library; optimising them only lengthens the build.
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_link_libraries(${folder}_tests PRIVATE gclab::gclab fmt::fmt GTest::gmock_main ${ARGN})
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST)
endfunction()

gclab_test_folder(core)
gclab_test_folder(numa)
gclab_test_folder(workers)
gclab_test_folder(collectors)
gclab_test_folder(bench gclab_bench)

# Relacy replaces operator new and switches stacks, so it has an executable to itself and no sanitizer.
if(NOT GCLAB_SANITIZE)
  file(GLOB models CONFIGURE_DEPENDS relacy/*_test.cpp)
  add_executable(relacy_tests ${models})
  target_compile_options(relacy_tests PRIVATE -O1)
  target_link_libraries(relacy_tests PRIVATE gclab_workers_headers GTest::gtest_main)
  gtest_discover_tests(relacy_tests DISCOVERY_MODE PRE_TEST)
endif()

# Each tests/cli/*_test.py drives the executable. Only the release preset runs a *full_scale_test.py.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS cli/*_test.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME cli.${name} COMMAND Python3::Interpreter -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(cli.${name} PROPERTIES ENVIRONMENT GCLAB=$<TARGET_FILE:gclab_cli>)
  if(name MATCHES "full_scale_test$")
    set_tests_properties(cli.${name} PROPERTIES LABELS full_scale)
  endif()
endforeach()
