sources += files('cells.c', 'packed.c')
simd_sources += files('count_simd.c')
