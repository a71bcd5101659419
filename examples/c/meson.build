# Uses an installed libantloci, or else a copy of the source in subprojects/antloci.
project('antloci-examples', 'c', default_options: ['c_std=c11'])

antloci = dependency('antloci', fallback: ['antloci', 'antloci_dep'])
foreach name : ['colony', 'plan_and_peel']
  executable(name, name + '.c', dependencies: antloci)
endforeach
