# What the tests add to ../environment.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gtest >=1.18,<2
  - tomlplusplus >=3.3,<4
  - python >=3.13,<3.14
  - pytest >=8,<10
  - python-duckdb >=1.4,<2
  - polars >=1.30,<2
  - pyarrow >=25,<26
  - fastparquet >=2025
  - openpyxl >=3.1,<4
  - xlsxwriter >=3,<4
  - jsonschema >=4,<5
  - postgresql >=16,<19
  - psqlodbc >=17_00_0002,<18
  - freetds >=1.5,<2
  - sqlglot >=28,<29
  - pandas >=2.2,<4
  - nanobind >=2.4,<3
  - scikit-build-core >=0.11,<2
  - pip >=24
  - time >=1.9
  - cpp-httplib >=0.43,<1
