package examples

import "strings"

func recipes(d *data) {
	for id := 1; id <= 300; id++ {
		steps := make([]string, 2+d.IntN(5))
		for i := range steps {
			steps[i] = d.pick("Chop", "Fry", "Roast", "Simmer", "Stir in") + " the " +
				d.favour("onions", "garlic", "carrots", "leeks", "lentils", "mushrooms", "peppers", "walnuts", "saffron") + "."
		}
		d.line("recipes.json", `{"id":%d,"course":%q,"minutes":%d,"method":%q}`, id, d.pick("soup", "side dish", "main dish"), 5*(1+d.IntN(18)), strings.Join(steps, " "))
	}
}
