- id: onrecord-validate
  name: onrecord validate
  description: Check that records of what AI agents were asked, answered and retrieved agree with themselves.
  entry: onrecord validate
  language: python
  # Most .json files are not records, so a project names its own with `files`.
  files: '(?i)\.(jsonl|ndjson|traj)(\.(gz|zst|xz|bz2))?$'
  # One run uses every core, and gives one summary.
  require_serial: true
