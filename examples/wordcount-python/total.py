#!/usr/bin/env python
"""The reducer gets the mapper's lines sorted by key, so each word's lines come together."""

import itertools
import sys

pairs = (pair.split("\t") for pair in sys.stdin)
for token, run in itertools.groupby(pairs, key=lambda pair: pair[0]):
    print(token + "\t" + str(sum(int(times) for _, times in run)))
