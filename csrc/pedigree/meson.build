sources += files(
  'conditional.c',
  'deduction.c',
  'dosages.c',
  'evaluate.c',
  'gene_drop.c',
  'inbreeding.c',
  'peel.c',
  'peel_linked.c',
  'plan.c',
  'plan_alleles.c',
  'plan_published.c',
  'plan_variance.c',
  'relationship.c',
  'sample.c',
  'structure.c',
)
c_tests += files('../tests/test_pedigree.c')
simd_sources += files(
  'conditional_simd.c',
  'deduction_simd.c',
  'forward_sample_simd.c',
  'gibbs_simd.c',
  'known_alleles_simd.c',
  'peel_descendants_simd.c',
  'peel_visit_simd.c',
  'peel_unlinked_simd.c',
  'variance_simd.c',
)
