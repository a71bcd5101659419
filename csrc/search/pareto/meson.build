sources += files('archive.c', 'dominance.c', 'extinction.c', 'sort.c')
simd_sources += files('dominance_simd.c')
c_tests += files('../../tests/test_pareto.c')
