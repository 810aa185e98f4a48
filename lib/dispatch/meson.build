dispatch_sources = files(
  'addresses.c',
  'cuts.c',
  'dispatch.c',
  'fallback.c',
  'forms.c',
  'invocation.c',
  'job_cache.c',
  'offload.c',
  'pieces.c',
  'recording.c',
  'warnings.c',
)
