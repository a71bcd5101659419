sources += files('cohort.c', 'compile.c', 'fitness.c')
simd_sources += files('counts_simd.c', 'forward_simd.c', 'tune_simd.c')
c_tests += files('../../tests/test_genn.c')
