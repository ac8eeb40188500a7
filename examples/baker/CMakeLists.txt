# Builds the plug-in against an installed gclab.
cmake_minimum_required(VERSION 3.25)
project(baker LANGUAGES CXX)

find_package(gclab REQUIRED)
add_library(baker MODULE baker.cpp)
target_link_libraries(baker PRIVATE gclab::gclab)
