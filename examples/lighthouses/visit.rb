get 'sengi_lighthouses', 'north-01'

# A put adds a version, and the old one is still there.
put 'sengi_lighthouses', 'north-01', 'lamp:miles', '30'
get 'sengi_lighthouses', 'north-01', {COLUMN => 'lamp:miles', VERSIONS => 3}

# One cell goes, and then a whole row.
delete 'sengi_lighthouses', 'west-02', 'lamp:colour'
deleteall 'sengi_lighthouses', 'west-03'

# Rows are sorted by key, so those of one coast lie together.
scan 'sengi_lighthouses', {ROWPREFIXFILTER => 'west-', COLUMNS => 'lamp:colour'}
count 'sengi_lighthouses'

disable 'sengi_lighthouses'
drop 'sengi_lighthouses'
