"""The `check` command, which needs no corpus. Begin with check.py."""
