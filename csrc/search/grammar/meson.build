sources += files('breeding.c', 'evolution.c', 'initialise.c', 'mapping.c', 'rules.c')
c_tests += files('../../tests/test_evolution.c')
