package main

import "testing"

func TestAnswersDifferOnlyByTheirValues(t *testing.T) {
	want := answerOf("10\tno signal\tNULL\t2.500\n20\tok\t7\t3.000\n")
	if want.rows != 2 {
		t.Fatalf("found %d rows", want.rows)
	}
	for printed, same := range map[string]bool{
		"(20,ok,7,3)\r\n(10,no signal,,2.5)\r\n":                                  true,
		"+--+\n| 10 | no signal | NULL | 2.5 |\n| 20 | ok  | 7 | 3.000 |\n+--+\n": true,
		"10\x01no signal\x01\\N\x012.5\n20\x01ok\x017\x013\n":                     true,
		"(2,ok,7,3)\n(10,no signal,,2.5)\n":                                       false,
		"(20,ok,7,2.5)\n(10,no signal,,3)\n":                                      false,
		"(20,ok,7,3)\n":                                                           false,
	} {
		if got := answerOf(printed); (got == want) != same {
			t.Errorf("%q: the same is %v", printed, !same)
		}
	}
}
