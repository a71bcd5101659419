# The linker routes calloc through harness.c, so that a test can make any allocation fail.
foreach source : c_tests
  name = fs.stem(source)
  test(
    name,
    executable(
      name,
      [source, 'harness.c'],
      dependencies: internal_dependency,
      link_args: '-Wl,--wrap=calloc',
    ),
    timeout: 120,
  )
endforeach
