# Builds the plug-in against an installed gclab.
cmake_minimum_required(VERSION 3.25)
project(nogc LANGUAGES CXX)

find_package(gclab REQUIRED)
add_library(nogc MODULE nogc.cpp)
target_link_libraries(nogc PRIVATE gclab::gclab)
