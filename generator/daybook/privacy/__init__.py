"""The privacy gate stands between facts and every output. It applies the detail level, sanitises and redacts."""
