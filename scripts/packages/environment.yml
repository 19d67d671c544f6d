# All that Yearworm needs to build, run and test, from conda-forge, on any Linux and without root.
#   micromamba create -f scripts/packages/environment.yml && micromamba activate yearworm
name: yearworm
channels:
  - conda-forge
  - nodefaults
dependencies:
  # To build
  - cli11
  - cmake >=3.25
  - cxx-compiler
  - expat
  - icu
  - libabseil
  - libboost-headers
  - libcurl
  - libgrpc >=1.83
  - libnghttp2
  - libpng
  - libpq
  - libprotobuf
  - libsodium
  - libzip
  - mimalloc
  - mold
  - ninja
  - nlohmann_json
  - openssl
  - pkg-config
  - prometheus-cpp
  - spdlog
  - taglib
  - zlib
  # To run
  - ffmpeg
  - postgresql
  # To test
  - benchmark
  - font-ttf-source-code-pro
  - gmock
  - grpcio
  - gtest
  - libfaketime
  - pillow
  - protobuf
  - psycopg2
  - pyte
  - pytest
  - python
  - pyyaml
  - websocket-client
  - zbar
