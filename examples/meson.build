libm = meson.get_compiler('c').find_library('m', required: false)
examples = {}
foreach name : [
  'word_count',
  'fused_iterators',
  'group_by',
  'sparse_matrix',
  'monte_carlo',
  'l1_ball',
  'first_set_bit',
  'scan_table',
  'sort_with_gaps',
  'sort_segments',
]
  examples += {name: executable(name, name + '.c', dependencies: [ramjet_dep, libm])}
endforeach
