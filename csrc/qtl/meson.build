sources += files('likelihood.c', 'probabilities.c', 'regression.c', 'scan.c')
simd_sources += files(
  'ceiling_simd.c',
  'hmm_simd.c',
  'mixture_simd.c',
  'pair_screen_simd.c',
  'pairs_simd.c',
  'regression_simd.c',
)
c_tests += files('../tests/test_qtl.c')
