"""Records as a person wants to read them. This serves `onrecord show`, and is no public API.

`build.transcribe` turns a record into the model of `view`, which `terminal` and `page` render.
"""
