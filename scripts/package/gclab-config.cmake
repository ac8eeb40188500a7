# find_package(gclab) gives the target gclab::gclab.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/gclab-targets.cmake")
