# The targets make the fuzzer under the preset fuzz, and a test in the other builds.
find_program(interpreter NAMES $ENV{GCLAB_PYTHON} ${GCLAB_DEFAULT_PYTHON} REQUIRED NO_CACHE)

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_custom_target(gclab_fuzz_seeds VERBATIM COMMENT "Writing the fuzzer's seeds"
                  COMMAND ${interpreter} -B ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${seeds})

# The library hides the archive's reader, so that is compiled again.
file(GLOB sources CONFIGURE_DEPENDS *_target.cpp ${PROJECT_SOURCE_DIR}/core/archive/archive_reader.cpp)
if(GCLAB_SANITIZE MATCHES fuzzer)
  set(target gclab_fuzzer)
  add_executable(${target} fuzzer.cpp ${sources})
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
else()
  set(target fuzz_tests)
  add_executable(${target} targets_test.cpp ${sources})
  target_compile_options(${target} PRIVATE -O0)
  gclab_reuse_headers(${target} gclab_tests_pch)
  target_compile_definitions(${target} PRIVATE GCLAB_SEEDS="${seeds}")
  target_link_libraries(${target} PRIVATE GTest::gtest_main)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST)
endif()
set_target_properties(${target} PROPERTIES UNITY_BUILD ${GCLAB_UNITY})
target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(${target} PRIVATE gclab_commands PkgConfig::xxhash)
add_dependencies(${target} gclab_fuzz_seeds)
