package check

import "reflect"

// walk calls visit for each node of a syntax tree that a pointer leads to. Neither Pig's tree nor Hive's has a walker of its own.
func walk(root any, visit func(node any)) {
	seen := map[any]bool{}
	var descend func(reflect.Value)
	descend = func(value reflect.Value) {
		switch value.Kind() {
		case reflect.Pointer:
			if value.IsNil() || seen[value.Interface()] {
				return
			}
			seen[value.Interface()] = true
			visit(value.Interface())
			descend(value.Elem())
		case reflect.Interface:
			descend(value.Elem())
		case reflect.Slice:
			for i := range value.Len() {
				descend(value.Index(i))
			}
		case reflect.Struct:
			for i := range value.NumField() {
				if field := value.Field(i); field.CanInterface() {
					descend(field)
				}
			}
		}
	}
	descend(reflect.ValueOf(root))
}
