# One package with the runner, the C++ library and the Python package. See docs/embedding.md.
context:
  version: 0.3.0

package:
  name: rowturn
  version: ${{ version }}

source:
  path: ../..

build:
  script:
    env:
      RELEASE_FLAGS: ${{ env.get("ROWTURN_RELEASE_FLAGS", default="-O3 -DNDEBUG") }}
      CMAKE_BUILD_PARALLEL_LEVEL: ${{ env.get("CMAKE_BUILD_PARALLEL_LEVEL", default="") }}
    content:
      # pip's build is kept and installed again, so that the library compiles once.
      - >-
        $PYTHON -m pip install ./tools/python --no-build-isolation --no-deps -C build-dir="$PWD/build"
        -C cmake.define.ROWTURN_RUNNER=ON -C cmake.define.CMAKE_CXX_FLAGS_RELEASE="$RELEASE_FLAGS"
      - cmake --install build --prefix "$PREFIX"

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=4.4
    - ninja
  host:
    - python
    - pip
    - nanobind >=2.4,<3
    - scikit-build-core >=0.11,<2
    - cli11 >=2.7,<3
    - fast_float >=8,<9
    - xxhash >=0.8,<0.9
    - libarrow >=25,<26
    - libparquet >=25,<26
    - tbb-devel >=2023,<2024
    - nlohmann_json >=3.11,<4
    - spdlog >=1.17,<2
    - fmt
    - libhwy >=1.4,<2
    - re2 >=2024,<2028
    - simdutf >=8,<10
    - libutf8proc >=2.9,<3
    - libiconv >=1.17,<2
    - isa-l >=2.31,<3
    - zstd >=1.5,<2
    - bzip2 >=1.0.8,<2
    - simdjson >=4,<5
    - expat >=2.6,<3
    - libzip >=1.10,<2
    - unixodbc >=2.3,<3
  run:
    - python
    # What find_package(rowturn) needs beside the libraries.
    - tbb-devel
    - nlohmann_json
    - re2
    - expat

tests:
  - python:
      imports: [rowturn]
  - script:
      - rowturn run samples/orders/package.json > wide.csv
      - cmp wide.csv samples/orders/expected/stdout.csv
    files:
      source: [samples/orders/]

about:
  summary: "Streaming dataflow: pivot, unpivot and denormalize"
  license: MIT
  license_file: LICENSE
