# Builds the plug-in against an installed gclab.
cmake_minimum_required(VERSION 3.25)
project(semispace LANGUAGES CXX)

find_package(gclab REQUIRED)
add_library(semispace MODULE semispace.cpp)
target_link_libraries(semispace PRIVATE gclab::gclab)
