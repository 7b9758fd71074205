# What tools/lint needs.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools >=22,<23
  - clang >=22,<23  # its headers, for clang-tidy
  - ruff >=0.12,<1
  - mypy >=1.15,<3
