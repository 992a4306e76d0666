package hbase

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/store/hbase"
)

// The client behind is nil, so a change that got through would panic.
func TestAReadOnlyClientRefusesAllButReads(t *testing.T) {
	refusal := errors.New("refused")
	client, reads := reflect.ValueOf(readOnly{refusal: refusal}), strings.Fields("Get Scan Status Namespaces Tables Table Snapshots Close")
	for declared := range reflect.TypeFor[hbase.Client]().Methods() {
		if slices.Contains(reads, declared.Name) {
			continue
		}
		var args []reflect.Value
		for parameter := range declared.Type.Ins() {
			args = append(args, reflect.Zero(parameter))
		}
		if declared.Type.IsVariadic() {
			args = args[:len(args)-1]
		}
		results := client.MethodByName(declared.Name).Call(args)
		if err, _ := results[len(results)-1].Interface().(error); !errors.Is(err, refusal) {
			t.Errorf("%s gives %v", declared.Name, err)
		}
	}
}
