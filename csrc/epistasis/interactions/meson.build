sources += files('ants.c', 'blocks.c', 'keeper.c', 'permutations.c', 'refit.c', 'scan.c', 'study.c', 'worker.c')
simd_sources += files(
  'bound_simd.c',
  'extend_simd.c',
  'judge_simd.c',
  'permutations_simd.c',
  'tally_simd.c',
)
c_tests += files('../../tests/test_interactions.c')
