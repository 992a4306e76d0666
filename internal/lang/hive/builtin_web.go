package hive

func webBuiltins() []*Builtin {
	const document = "'<a><b>2</b><b>3.5</b></a>'"
	return []*Builtin{
		declare("get_json_object", "string, string -> string", "What a path selects from JSON, or null. A path is $ followed by .key, [index] and [*].",
			`get_json_object('{"a":[{"b":1},{"b":2}]}', '$.a[1].b') => 2`, nil),
		declare("parse_url", "string, string, string? -> string", "A URL's HOST, PATH, QUERY, REF, PROTOCOL, FILE, AUTHORITY or USERINFO. A parameter's name may follow QUERY.",
			"parse_url('http://example.com/a?k=v', 'QUERY', 'k') => v", nil),
		declare("xpath", "string, string -> array<string>", "The texts and attributes that an XPath selects. Malformed XML stops the job.", "xpath("+document+`, 'a/b/text()') => ["2","3.5"]`, nil),
		declare("xpath_string", "string, string -> string", "An XPath's value as a string: for nodes, the text in the first.", "xpath_string("+document+", 'a/b') => 2", nil),
		declare("xpath_boolean", "string, string -> boolean", "Its value as a boolean: for nodes, whether there are any.", "xpath_boolean("+document+", 'a/c') => false", nil),
		declare("xpath_double xpath_number", "string, string -> double", "Its value as a number, or NaN.", "xpath_double("+document+", 'sum(a/b)') => 5.5", nil),
		declare("xpath_float", "string, string -> float", "That number as a float.", "xpath_float("+document+", 'a/b[2]') => 3.5", nil),
		declare("xpath_long", "string, string -> bigint", "That number's whole part, or 0.", "xpath_long("+document+", 'a/b[2]') => 3", nil),
		declare("xpath_int", "string, string -> int", "The same as an int.", "xpath_int("+document+", 'count(a/b)') => 2", nil),
		declare("xpath_short", "string, string -> smallint", "The same as a smallint.", "xpath_short("+document+", 'a/b') => 2", nil),
	}
}
