#!/usr/bin/env bash
# What makes a seedling grow, which will flower, and what should each gardener sow next?
# `sengi ml` has the models of Spark's MLlib. Each is trained on rows with a known answer, and then applied to new rows.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data greenhouse .
models=$(mktemp -d)
trap 'rm -rf "$models"' EXIT

# Regression predicts a number. Training prints how well the model fits.
sengi ml train linear-regression data/seedlings.csv --features light,water --label height --model "$models/height.json" >&2
echo "Heights:"
sengi ml predict "$models/height.json" data/trays.csv --id tray

# Classification predicts a label. A fifth of the rows are held back, to judge the model on rows that it has not seen.
sengi ml train tree-classifier data/seedlings.csv --features light,water --label flowered --test-fraction 0.2 --model "$models/flowers.json" >&2
echo "Flowers:"
sengi ml predict "$models/flowers.json" data/trays.csv --id tray

# Collaborative filtering finds gardeners with like tastes, and offers each what the others liked.
sengi ml train als data/ratings.csv --rank 2 --model "$models/tastes.json" >&2
echo "To sow next:"
sengi ml predict "$models/tastes.json" data/ratings.csv --recommend 1
