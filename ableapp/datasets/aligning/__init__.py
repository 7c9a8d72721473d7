"""Putting a new export in the study's terms, or asking how to, before its cases are looked at.

- `files` takes each file through the steps below, with what was said of earlier uploads.
- `names` finds the columns that were renamed.
- `seal_values` asks about new values in the columns by which cases are sealed.
- `units` finds the columns whose unit has changed.
"""
