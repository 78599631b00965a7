- id: pensieve-doctor
  name: pensieve doctor
  description: Check the notes in .pensieve/.
  entry: pensieve doctor
  language: python
  # One note can break another's link, and deleting a file passes no name to a hook.
  pass_filenames: false
  always_run: true
