# Builds the plug-in against an installed gclab.
cmake_minimum_required(VERSION 3.25)
project(steal-policy LANGUAGES CXX)

find_package(gclab REQUIRED)
add_library(steal-policy MODULE fullest.cpp)
target_link_libraries(steal-policy PRIVATE gclab::gclab)
