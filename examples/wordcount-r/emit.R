#!/usr/bin/env Rscript
# The mapper prints a key, a tab and a value for each word.
tokens <- scan("stdin", what = "", quote = "", na.strings = character(), quiet = TRUE)
writeLines(sprintf("%s\t1", tolower(tokens)))
