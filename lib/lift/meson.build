lift_sources = files('job.c')
lift_link_arguments = []

# Debian's Zydis has no .pc file.
zydis = meson.get_compiler('c').find_library(
  'Zydis',
  has_headers: ['Zydis/Zydis.h', 'gnu/lib-names.h'],
  required: get_option('lift').require(host_machine.cpu_family() == 'x86_64', error_message: 'it needs x86-64'),
)
zydis_version = 0
if zydis.found()
  zydis_version = meson.get_compiler('c').compute_int('ZYDIS_VERSION >> 32', prefix: '#include <Zydis/Zydis.h>')
endif
lifts = get_option('lift').require(zydis_version / 65536 == 4, error_message: 'it needs Zydis 4').allowed()
summary('Translates machine code', lifts, bool_yn: true)

if not lifts
  lift_sources += files('absent.c')
  subdir_done()
endif

# Tools that gather a program's libraries see an auxiliary one, and the loader goes on without it where it is missing.
lift_link_arguments += '-Wl,--auxiliary=libZydis.so.4.@0@'.format(zydis_version % 65536)
lift_sources += files(
  'bindings.c',
  'cache.c',
  'calls.c',
  'entry.c',
  'evidence.c',
  'flow.c',
  'host.c',
  'image.c',
  'ir.c',
  'library.c',
  'lift.c',
  'memory.c',
  'models.S',
  'operation.c',
  'print.c',
  'prune.c',
  'range.c',
  'regions.c',
  'remainders.c',
  'stack.c',
  'state.c',
  'system.c',
  'tables.c',
  'value.c',
  'x86/arithmetic.c',
  'x86/bits.c',
  'x86/control.c',
  'x86/decode.c',
  'x86/decoder.c',
  'x86/flags.c',
  'x86/floats.c',
  'x86/lanes.c',
  'x86/moves.c',
  'x86/operands.c',
  'x86/shuffles.c',
  'x86/vector_moves.c',
  'x86/vectors.c',
)
lift_sources += custom_target(
  output: 'mnemonics.c',
  command: [find_program('x86/mnemonics.sh'), meson.get_compiler('c').cmd_array(), get_option('c_args')],
  capture: true,
)
