- id: pensieve-doctor
  name: pensieve doctor
  description: Check the notes in .pensieve/, and the code against their guards.
  # -P keeps the repository's own modules off the import path.
  entry: python -P -m pensieve_docs.cli.pre_commit
  language: python
  additional_dependencies: [".[syntax]"]
  # Any file can break a guard or a link, and deleting a file passes no name to a hook.
  pass_filenames: false
  always_run: true
