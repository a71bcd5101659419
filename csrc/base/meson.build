sources += files('arena.c', 'library.c', 'parallel.c', 'permutation.c')
