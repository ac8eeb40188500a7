# What gclab is built, reported on and tested with where the system's packages do not suffice. conda.sh makes
# build/conda from it, and reads one package from each line below `dependencies`.
name: gclab
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The compiler brings the newest C library headers that the machine's own glibc can run.
  - gxx>=12
  - binutils
  - cmake>=3.25
  - ninja
  - pkg-config

  - cli11>=2.1
  - fmt>=9.1
  - libhwloc>=2.9
  # hwloc.pc requires it.
  - libxml2-devel
  - nlohmann_json>=3.11
  - tbb-devel>=2021.8
  - tomlplusplus>=3.3
  - xxhash>=0.8
  - zlib
  - zstd>=1.5

  - python>=3.11
  - jinja2>=3.1
  - matplotlib-base>=3.6
  - scipy>=1.10

  - benchmark>=1.7
  - gmock>=1.12
  - gtest>=1.12
  - openjdk=17
