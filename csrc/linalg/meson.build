sources += files('cholesky.c', 'gemm.c')
simd_sources += files('gemm_simd.c', 'logistic_simd.c')
c_tests += files('../tests/test_linalg.c')
