#!/usr/bin/env python3
"""The mapper: prints each crossing's route and delay. It skips the header and the cancelled crossings."""

import csv
import sys

for _departure, route, delay in csv.reader(sys.stdin):
    if delay.isdigit():
        print(route, delay, sep="\t")
