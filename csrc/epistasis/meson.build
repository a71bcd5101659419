sources += files('chi_square.c', 'planes.c')
simd_sources += files('planes_simd.c')
subdir('interactions')
