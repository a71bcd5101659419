sources += files('class_colony.c', 'multinomial.c', 'panel.c', 'panel_colony.c', 'probit.c')
simd_sources += files('multinomial_simd.c', 'panel_simd.c', 'probit_simd.c')
c_tests += files('../tests/test_expression.c')
