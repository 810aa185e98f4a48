examples = {}
foreach name : ['word_count', 'fused_iterators', 'group_by', 'sparse_matrix', 'monte_carlo']
  examples += {name: executable(name, name + '.c', dependencies: [ramjet_dep, meson.get_compiler('c').find_library('m')])}
endforeach
