#!/usr/bin/env python
"""The mapper prints a key, a tab and a value for each word. It runs on Python 2 and 3."""

import sys

for entry in sys.stdin:
    sys.stdout.writelines(token + "\t1\n" for token in entry.lower().split())
