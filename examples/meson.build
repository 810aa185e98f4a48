examples = {}
foreach name : ['word_count']
  examples += {name: executable(name, name + '.c', dependencies: ramjet_dep)}
endforeach
