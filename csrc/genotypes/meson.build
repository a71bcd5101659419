sources += files('packed.c', 'vcf.c')
simd_sources += files('count_simd.c')
c_tests += files('../tests/test_genotypes.c')
