job_sources = files(
  'job.c',
  'lengths.c',
  'overlap.c',
  'primitives.c',
  'sort.c',
  'step.c',
)
