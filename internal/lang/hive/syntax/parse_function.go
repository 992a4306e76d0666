package syntax

// CreateFunction is CREATE [TEMPORARY] FUNCTION.
type CreateFunction struct {
	Name      TableName
	Temporary bool
	Class     *Text
	Resources []Resource
}

// Resource follows USING. Its Kind is "jar", "file" or "archive".
type Resource struct {
	Kind string
	Path *Text
}

func (*CreateFunction) statement() {}

func (p *parser) createFunction(temporary bool) Statement {
	node := &CreateFunction{Temporary: temporary, Name: p.tableName()}
	p.expect("as")
	if node.Class = p.text("a class name"); p.accept("using") {
		node.Resources = list(p, p.resource)
	}
	return node
}

func (p *parser) resource() Resource {
	for _, kind := range []string{"jar", "file", "archive"} {
		if p.accept(kind) {
			return Resource{kind, p.text("a path")}
		}
	}
	p.unexpected("JAR, FILE or ARCHIVE")
	return Resource{}
}

// seesCall reports whether the name that comes next is a function's, which may have a database before it.
func (p *parser) seesCall() bool {
	symbol := func(distance int, text string) bool {
		return p.ahead(distance).kind == symbolToken && p.ahead(distance).text == text
	}
	return symbol(1, "(") || symbol(1, ".") && p.ahead(2).kind != symbolToken && symbol(3, "(")
}

func (p *parser) functionName() Name {
	name := p.name("a function name")
	if p.ahead(0).kind == symbolToken && p.accept(".") {
		name.Text += "." + p.name("a function name").Text
		name.Span = p.since(name.Span)
	}
	return name
}
