project(
  'ramjet',
  'c',
  version: '0.2.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'default_library=both'],
)

# The toolkit is needed only to precompile kernels, and for the benchmark's peers.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('toolkit'))
nvrtc_path = ''
if nvcc.found()
  # The nvcc on the path may be a link into the toolkit, or a script that runs the toolkit's.
  nvcc_settings = run_command(
    'sh', '-c', '"$(realpath "$1")" --dryrun -E -x cu /dev/null 2>&1 | sed -n "s/^#. _HERE_=//p"', 'sh', nvcc.full_path(),
    check: false,
  )
  nvcc_folder = nvcc_settings.stdout().strip()
  nvcc_folder = nvcc_folder != '' ? nvcc_folder : import('fs').parent(nvcc.full_path())
  # Debian spreads the toolkit over /usr, so the folder of the nvcc that was found is tried too.
  toolkit = import('fs').parent(nvcc_folder)
  cpu = host_machine.cpu_family()
  folders = cpu == 'aarch64' ? ['targets/sbsa-linux/lib'] : []
  folders += ['targets/@0@-linux/lib'.format(cpu), 'lib/@0@-linux-gnu'.format(cpu), 'lib', 'lib64']
  foreach root : [import('fs').parent(import('fs').parent(nvcc.full_path())), toolkit]
    foreach folder : folders
      foreach version : ['12', '13']
        if import('fs').exists(root / folder / 'libnvrtc.so.' + version)
          toolkit = root
          nvrtc_path = root / folder / 'libnvrtc.so.' + version
        endif
      endforeach
    endforeach
  endforeach
  if nvrtc_path == ''
    warning('there is no libnvrtc.so.12 or .13 in @0@, so no kernels are precompiled; install NVRTC there'.format(toolkit))
  endif
  if import('fs').exists(toolkit / 'bin/nvcc')
    nvcc = find_program(toolkit / 'bin/nvcc')
  endif
endif

# A table also serves the later cards of its major version, as sm_80 serves sm_86 and sm_89.
common_architectures = ['75', '80', '90', '100', '120']

listed_architectures = []
foreach wanted : get_option('architectures')
  if wanted not in ['native', 'common']
    if not wanted.version_compare('>=75') or nvrtc_path == ''
      error('architectures: "@0@" needs to be a number from 75 on, and a CUDA Toolkit of version 12 or 13'.format(wanted))
    endif
    listed_architectures += wanted
  elif wanted == 'native' and nvrtc_path != ''
    nvidia_smi = find_program('nvidia-smi', required: false)
    card = ''
    if nvidia_smi.found()
      query = run_command(nvidia_smi, '--id=0', '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
      card = query.returncode() == 0 ? query.stdout().strip().replace('.', '') : ''
    endif
    listed_architectures += card.version_compare('>=75') ? card : '90'
  elif wanted == 'common' and nvrtc_path != ''
    known = run_command(find_program('packaging/nvrtc_architectures.py'), nvrtc_path, check: true).stdout().split()
    foreach architecture : common_architectures
      if architecture in known
        listed_architectures += architecture
      else
        warning('@0@ does not know sm_@1@, so no kernels are precompiled for it'.format(nvrtc_path, architecture))
      endif
    endforeach
  endif
endforeach

cuda_architectures = []
foreach architecture : listed_architectures
  if architecture not in cuda_architectures
    cuda_architectures += architecture
  endif
endforeach
summary('Precompiled for', cuda_architectures.length() > 0 ? cuda_architectures : 'no GPU', list_sep: ', ')

public_headers = include_directories('include')
subdir('tools/compiler')
subdir('algorithms')
subdir('iterators')
subdir('lib')
subdir('lib/mpi')
subdir('packaging')
subdir('tools')

# `./dev demo` builds this alone, so it does not depend on what the other examples and the tests need.
if not meson.is_subproject()
  executable('demo', 'examples/word_count.c', dependencies: ramjet_dep, build_by_default: false)
endif

if get_option('development') and not meson.is_subproject()
  subdir('examples')
  if dependency('cmocka', required: false).found()
    subdir('tests')
  else
    warning('cmocka is missing, so the tests are left out')
  endif
  subdir('benchmarks')
endif
