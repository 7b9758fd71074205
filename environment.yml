# What it takes to build and run the runner. Tests, linters and benchmarks have environments of their own.
name: rowturn
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc >=16,<17
  - gxx >=16,<17
  - cmake >=4.4,<5
  - ninja >=1.11,<2
  - ccache >=4.9,<5
  - libarrow >=25,<26
  - tbb-devel >=2023,<2024
  - nlohmann_json >=3.11,<4
  - spdlog >=1.17,<2
  - cli11 >=2.7,<3
  - libhwy >=1.4,<2
  - fast_float >=8,<9
  - re2 >=2024,<2028
  - xxhash >=0.8,<0.9
  - simdutf >=8,<10
  - libutf8proc >=2.9,<3
  - libiconv >=1.17,<2
  - isa-l >=2.31,<3
  - zstd >=1.5,<2
  - bzip2 >=1.0.8,<2
  - libparquet >=25,<26
  - simdjson >=4,<5
  - expat >=2.6,<3
  - libzip >=1.10,<2
  - unixodbc >=2.3,<3
