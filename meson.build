project(
  'antloci',
  'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.4',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

fs = import('fs')
for_python = get_option('python') and not meson.is_subproject()

subdir('csrc')
if for_python
  subdir('src/antloci')
endif
