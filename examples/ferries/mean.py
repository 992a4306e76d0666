#!/usr/bin/env python3
"""The reducer: its lines come sorted, so those of one route are together. It cannot be a combiner, as a mean of means is not the mean."""

import sys
from itertools import groupby

pairs = (line.split("\t") for line in sys.stdin)
for route, crossings in groupby(pairs, key=lambda pair: pair[0]):
    delays = [int(delay) for _, delay in crossings]
    print(route, sum(delays) / len(delays), sep="\t")
