#!/usr/bin/env Rscript
# The reducer gets the mapper's lines sorted by key, and keeps that order.
pairs <- scan("stdin", what = list(token = "", times = 0L), sep = "\t", quote = "", na.strings = character(), quiet = TRUE)
totals <- rowsum(pairs$times, pairs$token, reorder = FALSE)
writeLines(sprintf("%s\t%d", rownames(totals), totals))
