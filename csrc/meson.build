cc = meson.get_compiler('c')
openmp = dependency('openmp', required: get_option('openmp'))
c_dependencies = [cc.find_library('m', required: false), openmp]
public_headers = include_directories('include')
all_headers = [public_headers, include_directories('.')]

# Without contraction, every instruction set rounds alike and so gives the same bits.
c_flags = cc.get_supported_arguments('-ffp-contract=off', '-fno-math-errno', '-Wno-psabi')
c_flags += ['-D_POSIX_C_SOURCE=200809L', '-DANTLOCI_VERSION="@0@"'.format(meson.project_version())]

sources = [] # compiled once
simd_sources = [] # compiled once for each instruction set; see base/simd.h
c_tests = []
foreach folder : [
  'base',
  'linalg',
  'search',
  'search/pareto',
  'search/grammar',
  'genotypes',
  'tables',
  'epistasis',
  'epistasis/association',
  'epistasis/genn',
  'expression',
  'pedigree',
  'qtl',
  'qtl/models',
]
  subdir(folder)
endforeach

avx2_flags = ['-mavx2', '-mpopcnt', '-mbmi', '-mbmi2']
variants = []
if host_machine.cpu_family() == 'x86_64' and cc.has_multi_arguments(avx2_flags)
  c_flags += '-DANTLOCI_HAVE_AVX2'
  variants += static_library(
    'antloci_avx2',
    simd_sources,
    c_args: c_flags + avx2_flags,
    include_directories: all_headers,
    dependencies: c_dependencies,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endif

# A Python extension keeps even the public functions to itself.
library_flags = c_flags + ['-DANTLOCI_BASELINE'] + (for_python ? ['-DANTLOCI_API='] : [])
libantloci = build_target(
  'antloci',
  sources + simd_sources,
  target_type: for_python ? 'static_library' : 'both_libraries',
  c_args: library_flags,
  include_directories: all_headers,
  dependencies: c_dependencies,
  link_whole: variants,
  gnu_symbol_visibility: 'hidden',
  install: not for_python,
  kwargs: for_python ? {'pic': true} : {'version': meson.project_version()},
)
static_antloci = for_python ? libantloci : libantloci.get_static_lib()

# For the bindings and the C tests, which also reach the internal headers.
internal_dependency = declare_dependency(
  link_with: static_antloci,
  include_directories: all_headers,
  compile_args: c_flags,
  dependencies: c_dependencies,
)

if not for_python
  install_subdir('include', install_dir: get_option('includedir'), strip_directory: true)
  import('pkgconfig').generate(libantloci, description: 'Search kernels for genetics and breeding')
  antloci_dep = declare_dependency(link_with: libantloci, include_directories: public_headers)
  meson.override_dependency('antloci', antloci_dep)
endif

if get_option('tests')
  subdir('tests')
endif
