sources += files('cells.c')
c_tests += files('../tests/test_tables.c')
