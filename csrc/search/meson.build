sources += files('colony.c', 'pheromone.c', 'roulette.c', 'rules.c', 'swaps.c')
c_tests += files('../tests/test_colony.c')
