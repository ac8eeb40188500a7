# The test executables, the plug-ins that they load, and the tests in Python.
find_package(GTest REQUIRED)
include(GoogleTest)

# Stands in for the test NAME, so that ctest lists it as skipped.
function(gclab_skip_test name tools)
  if(GCLAB_REQUIRE_TEST_TOOLS)
    message(SEND_ERROR "The test ${name} needs ${tools}")
  endif()
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "needs ${tools}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION needs)
endfunction()

gclab_precompile(gclab_tests_pch HEADERS <gmock/gmock.h> LIBRARIES GTest::gmock OPTIONS -O0)

# One executable, FOLDER_tests, from every *_test.cpp below tests/FOLDER. Unless it is given a library to link,
# it links the library's objects, and so reaches what the library hides.
function(gclab_test_executable folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${folder}_tests ${sources})
  target_include_directories(${folder}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # Tests spend their time in the library; optimising them only lengthens the build.
  target_compile_options(${folder}_tests PRIVATE -O0)
  if(NOT ARGN)
    set(ARGN gclab_core gclab_numa gclab_workers gclab_collectors gclab_collectors_headers fmt::fmt)
  endif()
  target_link_libraries(${folder}_tests PRIVATE ${ARGN} GTest::gmock_main)
  target_compile_definitions(${folder}_tests PRIVATE GCLAB_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
  gclab_reuse_headers(${folder}_tests gclab_tests_pch)
  gclab_unite_directories(${folder}_tests)
endfunction()

foreach(folder core numa workers collectors)
  gclab_test_executable(${folder})
endforeach()
gclab_test_executable(bench gclab_bench)
foreach(folder core numa workers collectors bench)
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST)
endforeach()
target_link_libraries(workers_tests PRIVATE TBB::tbb)

# The fuzzer's targets start no workers, and so have nothing for ThreadSanitizer.
if(NOT GCLAB_SANITIZE MATCHES thread)
  add_subdirectory(fuzz)
endif()

# These need real NUMA nodes, a hugetlb pool and control groups, so one emulated guest runs them all.
if(NOT GCLAB_SANITIZE AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(workloads ${PROJECT_SOURCE_DIR}/bench/workloads/workloads.json)
  gclab_test_executable(guest)
  add_dependencies(guest_tests gclab_cli)
  target_compile_definitions(guest_tests PRIVATE GCLAB_COMMAND="$<TARGET_FILE:gclab_cli>"
                                                 GCLAB_WORKLOADS="${workloads}")
  add_test(NAME guest COMMAND ${PROJECT_SOURCE_DIR}/scripts/numa-guest.sh $<TARGET_FILE:guest_tests>)
  set_tests_properties(guest PROPERTIES LABELS full_scale COST 60
                       ENVIRONMENT "GUEST_FILES=$<TARGET_FILE:gclab_cli>:${workloads};GUEST_TIMEOUT=550")
  if(NOT GCLAB_REQUIRE_TEST_TOOLS)
    set_tests_properties(guest PROPERTIES SKIP_REGULAR_EXPRESSION "numa-guest: (install |no kernel package)")
  endif()
endif()

# Relacy replaces operator new and switches stacks, so it has an executable to itself and no sanitizer.
try_compile(has_relacy SOURCE_FROM_CONTENT relacy.cpp
            "#if __has_include(<relacy/relacy.hpp>)\nint main() {}\n#endif\n" NO_CACHE)
if(NOT has_relacy)
  gclab_skip_test(Models Relacy)
elseif(NOT GCLAB_SANITIZE)
  file(GLOB models CONFIGURE_DEPENDS relacy/*.cpp)
  set(modelled core/mutator/object_access.cpp core/mutator/slow_paths.cpp collectors/hotspot/g1/regions.cpp
               collectors/hotspot/g1/remembered_sets.cpp collectors/toolkit/compact/compaction_plan.cpp)
  list(TRANSFORM modelled PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(relacy_tests ${modelled} ${models})
  set_target_properties(relacy_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # Relacy replaces only the operator delete that takes no size.
  target_compile_options(relacy_tests PRIVATE -O1 -fno-sized-deallocation
                                              -include ${CMAKE_CURRENT_SOURCE_DIR}/relacy/stand_ins.hpp)
  target_link_libraries(relacy_tests PRIVATE gclab::gclab GTest::gtest_main)
  gtest_discover_tests(relacy_tests DISCOVERY_MODE PRE_TEST)
endif()

# Each *_test.py drives the executables. Only the release preset runs a *full_scale_test.py, or those of the
# report and the package. The costs start the long tests first, so that the short ones fill the end of a run.
find_program(interpreter NAMES $ENV{GCLAB_PYTHON} ${GCLAB_DEFAULT_PYTHON} REQUIRED NO_CACHE)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.py)
find_program(chromedriver chromedriver NO_CACHE)
execute_process(COMMAND ${interpreter} -B -c "import selenium" RESULT_VARIABLE lacks_selenium ERROR_QUIET)
if(lacks_selenium OR NOT chromedriver)
  list(REMOVE_ITEM scripts report/browser_test.py)
  gclab_skip_test(report.browser_test "Selenium and ChromeDriver")
endif()
find_program(sbatch sbatch NO_CACHE)
if(NOT sbatch OR NOT EXISTS /usr/sbin/slurmd)
  list(REMOVE_ITEM scripts cli/slurm_full_scale_test.py)
  gclab_skip_test(cli.slurm_full_scale_test Slurm)
endif()
foreach(script IN LISTS scripts)
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET script STEM name)
  add_test(NAME ${folder}.${name} COMMAND ${interpreter} -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${folder}.${name} PROPERTIES ENVIRONMENT GCLAB=$<TARGET_FILE:gclab_cli> COST 10)
  if(script MATCHES "^(report|package)/|full_scale_test")
    set_tests_properties(${folder}.${name} PROPERTIES LABELS full_scale TIMEOUT 2400 COST 30)
  endif()
endforeach()

# Here too, so that the sanitizers and linters see them. Their find_package(gclab) finds this build.
file(TOUCH ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/gclab-config.cmake)
foreach(example semispace marksweep nogc remset baker steal-policy embed c-api)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/${example} examples/${example})
endforeach()
set_target_properties(lisp PROPERTIES UNITY_BUILD ${GCLAB_UNITY})
if(GCLAB_SANITIZE)
  # The library needs the sanitizers' support for C++.
  set_target_properties(gcbench PROPERTIES LINKER_LANGUAGE CXX)
endif()

file(GLOB sources CONFIGURE_DEPENDS plugins/*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_library(${name} MODULE ${source})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE gclab::gclab)
endforeach()
