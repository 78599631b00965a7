"""What agents' instruction, rule and skill files state, checked against the repository as it is.

`staleness` needs history to know that a note meant this project's code. An instruction file can
mean little else, so some kinds of statement can be checked without it. Each kind has a module,
which reports only where the answer is sure:

- `stated_files`: entries of a drawn tree, globs and `@imports`;
- `commands`: tasks and extras;
- `subcommands`: of the project's own programs;
- `versions`: of a language, a dependency or a base image;
- `declarations`: outlines of the project's code, and imports from it.

`checks` chooses the files, and leaves out lines that claim nothing, by `staleness.sentences`.
"""
