py = import('python').find_installation(pure: false)
subdir('_kernels')

# The folder is installed as a whole, so that a new module cannot be left out.
install_subdir(
  '.',
  install_dir: py.get_install_dir() / 'antloci',
  strip_directory: true,
  exclude_files: ['meson.build', '_kernels/meson.build'] + binding_sources,
  install_tag: 'python-runtime',
)
