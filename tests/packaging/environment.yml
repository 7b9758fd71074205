# What tools/check-packaging and the Spark timing need. Python is bounded as in ../environment.yml, since it loads the
# module that was built there.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.13,<3.14
  - pytest >=8,<10
  - pyarrow >=25,<26
  - pyspark >=4,<5
  - openjdk >=17,<22
  - rattler-build >=0.50,<1
