# What tools/fuzz/run needs: libFuzzer comes only with clang.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx >=22,<23
  - compiler-rt >=22,<23
