# Builds gcbench against an installed gclab, and gcbench-boehm too if Boehm's collector is installed.
cmake_minimum_required(VERSION 3.25)
project(gcbench LANGUAGES C)
set(CMAKE_C_STANDARD 11)

find_package(gclab REQUIRED)
add_executable(gcbench gcbench.c)
target_link_libraries(gcbench PRIVATE gclab::gclab)

find_package(PkgConfig)
pkg_check_modules(boehm IMPORTED_TARGET bdw-gc)
if(boehm_FOUND)
  add_executable(gcbench-boehm gcbench.c)
  target_compile_definitions(gcbench-boehm PRIVATE HEAP="on_boehm.h")
  target_link_libraries(gcbench-boehm PRIVATE PkgConfig::boehm)
endif()
