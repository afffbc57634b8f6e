"""The command isotach-perf. Its command line and its file format are public; these modules are not."""
