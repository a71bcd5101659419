add_languages('cython', native: false)

shared_code = '--shared=antloci._kernels._memoryviews'
directives = [
  '-Xboundscheck=False,wraparound=False,initializedcheck=False,cdivision=True',
  '-Xbinding=False',
  '-I' + meson.project_source_root() / 'src',
]
# The bindings hold no loops, so a light optimisation builds them faster at no cost.
binding_options = {
  'dependencies': [internal_dependency],
  'override_options': ['optimization=1', 'warning_level=1', 'werror=false'],
  'c_args': cc.get_supported_arguments('-Wno-discarded-qualifiers', '-Wno-unused-function'),
  'subdir': 'antloci/_kernels',
  'install': true,
}

memoryviews = custom_target(
  output: '_memoryviews.c',
  command: [meson.get_compiler('cython').cmd_array(), '--generate-shared=@OUTPUT@'],
)
py.extension_module('_memoryviews', memoryviews, kwargs: binding_options)

binding_sources = []
foreach name : [
  'base',
  'search',
  'pareto',
  'grammar',
  'genotypes',
  'tables',
  'epistasis',
  'association',
  'barcodes',
  'genn',
  'expression',
  'pedigree',
  'qtl',
  'qtl_models',
]
  py.extension_module(
    name,
    name + '.pyx',
    cython_args: directives + shared_code,
    kwargs: binding_options,
  )
  binding_sources += ['_kernels' / name + '.pyx', '_kernels' / name + '.pxd']
endforeach
