sources += files('bootstrap.c', 'fit.c', 'front.c', 'pair_scan.c', 'stepwise.c')
simd_sources += files('columns_simd.c', 'tableau_simd.c')
c_tests += files('../../tests/test_qtl_models.c')
