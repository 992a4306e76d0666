# An earlier run may have stopped halfway.
if list('sengi_lighthouses').size > 0
  disable 'sengi_lighthouses' if is_enabled 'sengi_lighthouses'
  drop 'sengi_lighthouses'
end

# A table names only its families. The lamp's cells keep their last three values.
create 'sengi_lighthouses', 'tower', {NAME => 'lamp', VERSIONS => 3}
