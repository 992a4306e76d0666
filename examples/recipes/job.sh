#!/usr/bin/env bash
# What can we cook? An index lists the documents that hold each word, so a search need not read them all.
# The queries are in Lucene's syntax, and the hits come in Lucene's order.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data recipes .

hadoop fs -mkdir -p sengi_recipes
hadoop fs -put -f data/recipes.json sengi_recipes

# Text is cut into words. A keyword is kept whole, and a number is compared by its value.
sengi search index sengi_recipes/index sengi_recipes/recipes.json --keyword course >&2

count() { echo "$1: $(sengi search query sengi_recipes/index "$1" --count)"; }
count 'leeks'
count '"roast the leeks"'
count 'leeks AND NOT garlic'
count 'mush*'
count 'lentels~1'
count 'course:"side dish" AND minutes:[* TO 20]'

# A word counts for more if it is rare among the recipes, frequent in this one, or in a short one.
echo "The best for saffron:"
sengi search query sengi_recipes/index 'method:saffron' -n 3 --show id,method
