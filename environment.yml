# Everything that builds and runs warpfarm, for a machine without root (docs/guide/install.md).
name: warpfarm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cmake >=3.20
  - make
  - pkg-config
  - openmpi
  - hdf5
  - jansson
  - libarchive
  - libiconv
  - libstdcxx
  - libutf8proc
  - openssl
  - simde
  - sqlite
  - xxhash
  - yaml
  - zlib
  - zstd
  - gnuplot
