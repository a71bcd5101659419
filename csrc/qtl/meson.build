sources += files('probabilities.c')
simd_sources += files('hmm_simd.c')
