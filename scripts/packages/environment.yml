# All that Yearworm needs to build, run and test, from conda-forge, on any Linux and without root.
#   micromamba create -f scripts/packages/environment.yml && micromamba activate yearworm
# To import folders of music too, add TagLib before you build: micromamba install taglib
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
  - libopencv # For QR codes: conda-forge's zxing-cpp is a Python module, with no C++ library.
  - libpng
  - libpq
  - libpqxx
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
  - pytest-xdist
  - python
  - pyyaml
  - websocket-client
  - zbar
