job_sources = files(
  'histogram.c',
  'context.c',
  'job.c',
  'lengths.c',
  'merge.c',
  'overlap.c',
  'primitives.c',
  'scratch.c',
  'segments.c',
  'shortlist.c',
  'sort.c',
  'step.c',
)
