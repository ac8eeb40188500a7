# Builds the plug-in against an installed gclab.
cmake_minimum_required(VERSION 3.25)
project(marksweep LANGUAGES CXX)

find_package(gclab REQUIRED)
add_library(marksweep MODULE marksweep.cpp)
target_link_libraries(marksweep PRIVATE gclab::gclab)
