# Builds the plug-in against an installed gclab.
cmake_minimum_required(VERSION 3.25)
project(remset LANGUAGES CXX)

find_package(gclab REQUIRED)
add_library(remset MODULE remset.cpp)
target_link_libraries(remset PRIVATE gclab::gclab)
