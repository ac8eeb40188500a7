# Builds the Lisp against an installed gclab.
cmake_minimum_required(VERSION 3.25)
project(lisp LANGUAGES CXX)

find_package(gclab REQUIRED)
add_executable(lisp builtins.cpp evaluator.cpp main.cpp reader.cpp symbols.cpp threads.cpp)
target_link_libraries(lisp PRIVATE gclab::gclab)
