# Lines come sorted by river. When the river changes, the one before it is complete.
BEGIN { FS = OFS = "\t" }
NR > 1 && $1 != river { print river, highest }
$1 != river || $2 + 0 > highest { river = $1; highest = $2 + 0 }
END { if (NR > 0) print river, highest }
