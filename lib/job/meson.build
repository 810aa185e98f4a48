job_sources = files(
  'job.c',
  'lengths.c',
  'overlap.c',
  'primitives.c',
  'segments.c',
  'sort.c',
  'step.c',
)
