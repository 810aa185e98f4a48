project(
  'ramjet',
  'c',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'default_library=both'],
)

# The toolkit is needed only to precompile kernels, and for the benchmark's peers.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('toolkit'))
nvrtc_path = ''
if nvcc.found()
  toolkit = import('fs').parent(import('fs').parent(nvcc.full_path()))
  foreach folder : ['lib/x86_64-linux-gnu', 'lib', 'lib64']
    foreach version : ['12', '13']
      if import('fs').exists(toolkit / folder / 'libnvrtc.so.' + version)
        nvrtc_path = toolkit / folder / 'libnvrtc.so.' + version
      endif
    endforeach
  endforeach
endif

cuda_architectures = []
foreach wanted : get_option('architectures')
  if wanted != 'native'
    if not wanted.version_compare('>=75') or nvrtc_path == ''
      error('architectures: "@0@" needs to be a number from 75 on, and a CUDA Toolkit of version 12 or 13'.format(wanted))
    endif
    cuda_architectures += wanted
  elif nvrtc_path != ''
    nvidia_smi = find_program('nvidia-smi', required: false)
    card = ''
    if nvidia_smi.found()
      query = run_command(nvidia_smi, '--id=0', '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
      card = query.returncode() == 0 ? query.stdout().strip().replace('.', '') : ''
    endif
    cuda_architectures += card.version_compare('>=75') ? card : '90'
  endif
endforeach
summary('Precompiled for', cuda_architectures.length() > 0 ? cuda_architectures : 'no GPU', list_sep: ', ')

public_headers = include_directories('include')
subdir('algorithms')
subdir('iterators')
subdir('lib')
subdir('packaging')
subdir('tools')

if get_option('development') and not meson.is_subproject()
  subdir('examples')
  if dependency('cmocka', required: false).found()
    subdir('tests')
  else
    warning('cmocka is missing, so the tests are left out')
  endif
  subdir('benchmarks')
endif
