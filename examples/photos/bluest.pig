-- Each image is a row, with its size, its camera's tags and figures about its pixels.
photos = LOAD 'sengi_photos/album.hib' USING ImageLoader();

-- The width is in an image's header, so those that fail this test are never decoded.
small = FILTER photos BY width <= 64;
blues = FOREACH small GENERATE REGEX_EXTRACT(source, '([^/]*)$', 1) AS name, ROUND(mean_blue) AS blue;
bluest_first = ORDER blues BY blue DESC, name;
three = LIMIT bluest_first 3;
DUMP three;
