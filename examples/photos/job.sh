#!/usr/bin/env bash
# Which pictures are the bluest, and which are copies of each other?
# HDFS is slow with many small files, so HIPI packs images into one bundle. Pig then reads the bundle as rows.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data photos .

hadoop fs -mkdir -p sengi_photos
hibImport.sh -f data sengi_photos/album.hib >&2
# This describes the first image.
hibInfo.sh sengi_photos/album.hib 0 >&2

echo "The bluest:"
pig bluest.pig

# Images that look alike have nearly the same perceptual hash, whatever their size. Each line is a group's number and a file.
echo "Copies:"
hipi duplicates sengi_photos/album.hib | awk -F '[\t/]' '{ print $1, $NF }'
