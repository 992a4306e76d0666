package pigfn

import (
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jdk"
	"github.com/sengi-project/sengi/internal/vector"
)

func invokerBuiltin() *Builtin {
	return Declare("InvokeForString InvokeForInt InvokeForLong InvokeForFloat InvokeForDouble", "any... -> the method's type",
		"Calls one of [these Java methods](java-methods.md). As in Pig, no argument is cast.", "InvokeForString('a+b%21', 'UTF-8') => a b!",
		func(s *Site) (function.Kernel, error) {
			method, err := findJavaMethod(s)
			if err != nil {
				return nil, err
			}
			return s.Boxed(method.Body), nil
		}).
		Constructed("the method, its parameters' types, ['false' if it is not static]", "'java.net.URLDecoder.decode', 'String String'").
		With(Fallible).
		Shaped(func(s *Site) (Field, error) {
			method, err := findJavaMethod(s)
			if err != nil {
				return Field{}, err
			}
			return ParseField(strings.NewReplacer("string", "chararray", "byte[]", "bytearray").Replace(jdk.TypeName(method.Gives))), nil
		})
}

func findJavaMethod(s *Site) (jdk.Method, error) {
	var parameters []string
	if len(s.Options) > 1 {
		parameters = strings.Fields(strings.ToLower(s.Options[1]))
	}
	signature := jdk.Signature(s.Options[0], parameters)
	method, err := jdk.Find(signature)
	switch {
	case err != nil:
	case method.Gives == vector.Int8 || method.Gives == vector.Int16:
		err = diag.Errorf("Pig has no type for the result of %s", signature)
	case len(s.Fields) < len(parameters):
		err = diag.Errorf("%s takes %d arguments", signature, len(parameters))
	}
	return method, err
}
