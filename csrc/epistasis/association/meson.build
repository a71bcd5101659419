sources += files(
  'barcodes/study.c',
  'colony/accuracy.c',
  'colony/evidence.c',
  'colony/gains.c',
  'colony/tiles.c',
  'haplotypes.c',
  'markers.c',
  'regression.c',
  'scan.c',
  'shuffles.c',
  'windows.c',
)
simd_sources += files(
  'barcodes/ants_simd.c',
  'barcodes/exhaustive_simd.c',
  'barcodes/judge_simd.c',
  'barcodes/published_simd.c',
  'colony/evidence_simd.c',
  'colony/tiles_simd.c',
  'regression_simd.c',
  'scan_simd.c',
  'shuffles_simd.c',
)
c_tests += files('../../tests/test_association.c')
