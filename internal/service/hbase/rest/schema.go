package rest

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/service/hbase/gateway"
	"github.com/sengi-project/sengi/internal/store/hbase"
)

// schema describes a table, or one of its families. In JSON and XML its attributes stand beside its name.
type schema struct {
	name       string
	attributes map[string]string
	families   []*schema
	isFamily   bool
}

func (s *schema) attributeNames() []string { return slices.Sorted(maps.Keys(s.attributes)) }

func (s *schema) String() string {
	text := fmt.Sprintf("{ NAME%s=> '%s'", map[bool]string{true: " "}[s.isFamily], s.name)
	for _, name := range s.attributeNames() {
		text += fmt.Sprintf(", %s => '%s'", name, s.attributes[name])
	}
	if s.isFamily {
		return text + " }"
	}
	var families []string
	for _, family := range s.families {
		families = append(families, family.String())
	}
	return text + ", COLUMNS => [ " + strings.Join(families, ", ") + " ] }"
}

func (s *schema) MarshalJSON() ([]byte, error) {
	head, err := json.Marshal(struct {
		Name     string    `json:"name"`
		Families []*schema `json:"ColumnSchema,omitempty"`
	}{s.name, s.families})
	tail, tailErr := json.Marshal(s.attributes)
	if err = errors.Join(err, tailErr); err != nil {
		return nil, err
	}
	return slices.Concat(head[:len(head)-1], []byte(","), tail[1:]), nil
}

// UnmarshalJSON takes names with the @ of HBase 0.94 too.
func (s *schema) UnmarshalJSON(text []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	for name, raw := range fields {
		value := string(raw)
		switch {
		case name == "ColumnSchema" && !s.isFamily:
			var families []json.RawMessage
			err := json.Unmarshal(raw, &families)
			for i := 0; i < len(families) && err == nil; i++ {
				err = s.addFamily().UnmarshalJSON(families[i])
			}
			if err != nil {
				return err
			}
		case json.Unmarshal(raw, &value) != nil && (raw[0] == '{' || raw[0] == '['):
			return fmt.Errorf("%s must be a string", name)
		default:
			s.set(strings.TrimPrefix(name, "@"), value)
		}
	}
	return nil
}

func (s *schema) addFamily() *schema {
	s.families = append(s.families, &schema{isFamily: true})
	return s.families[len(s.families)-1]
}

func (s *schema) set(name, value string) {
	if name == "name" {
		s.name = value
	} else {
		setIn(&s.attributes, name, value)
	}
}

type schemaElement struct {
	XMLName    xml.Name
	Attributes []xml.Attr      `xml:",any,attr"`
	Families   []schemaElement `xml:"ColumnSchema"`
}

// element leaves out an attribute whose name XML cannot hold.
func (s *schema) element(tag string) schemaElement {
	e := schemaElement{XMLName: xml.Name{Local: tag}, Attributes: []xml.Attr{{Name: xml.Name{Local: "name"}, Value: s.name}}}
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	for _, name := range s.attributeNames() {
		if strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+"0123456789.-") == "" {
			e.Attributes = append(e.Attributes, xml.Attr{Name: xml.Name{Local: name}, Value: s.attributes[name]})
		}
	}
	for _, family := range s.families {
		e.Families = append(e.Families, family.element("ColumnSchema"))
	}
	return e
}

func (s *schema) MarshalXML(encoder *xml.Encoder, _ xml.StartElement) error {
	return encoder.Encode(s.element("TableSchema"))
}

func (s *schema) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	if start.Name.Local != "TableSchema" {
		return fmt.Errorf("expected TableSchema, not %s", start.Name.Local)
	}
	var e schemaElement
	err := decoder.DecodeElement(&e, &start)
	s.fill(e)
	return err
}

func (s *schema) fill(e schemaElement) {
	for _, attribute := range e.Attributes {
		if attribute.Name.Space == "" && attribute.Name.Local != "xmlns" {
			s.set(attribute.Name.Local, attribute.Value)
		}
	}
	for _, family := range e.Families {
		s.addFamily().fill(family)
	}
}

func (s *schema) protobuf() message {
	m := message{}.WithText(1, s.name)
	for _, name := range s.attributeNames() {
		m = withPair(m, 2, name, s.attributes[name])
	}
	for _, family := range s.families {
		m = m.With(3, family.protobuf())
	}
	return m
}

func (s *schema) field(f protoField) error {
	switch number := strconv.FormatInt(int64(f.integer), 10); {
	case f.number == 1:
		s.name = string(f.data)
	case f.number == 2:
		return f.pairInto(&s.attributes)
	case f.number == 3 && s.isFamily:
		s.set(hbase.AttrTTL, number)
	case f.number == 4 && s.isFamily:
		s.set(hbase.AttrVersions, number)
	case f.number == 5 && s.isFamily:
		s.set("COMPRESSION", string(f.data))
	case f.number == 3:
		return f.into(s.addFamily().field)
	case f.number == 5:
		s.set(hbase.AttrReadOnly, strconv.FormatBool(f.integer != 0))
	}
	return nil
}

func (x *exchange) getSchema() error {
	table, err := x.client.Table(x.ctx, x.table)
	if err != nil {
		return err
	}
	described := &schema{name: string(table.Name), attributes: map[string]string{"IS_META": "false"}}
	maps.Copy(described.attributes, table.Attributes)
	for _, family := range table.Families {
		*described.addFamily() = schema{name: family.Name, attributes: gateway.Attributes(family), isFamily: true}
	}
	return x.send(described)
}

// putSchema creates a table. If there is one, PUT replaces its definition, and POST adds or replaces the families that it names.
func (x *exchange) putSchema() error {
	var wanted schema
	if err := x.receive(&wanted); err != nil {
		return err
	}
	old, err := x.client.Table(x.ctx, x.table)
	isNew, table := errors.Is(err, hbase.TableNotFound), hbase.Table{Name: x.table, Attributes: wanted.attributes}
	if err != nil && !isNew {
		return err
	}
	merges := !isNew && x.request.Method == http.MethodPost
	if merges {
		table = old
	}
	for _, family := range wanted.families {
		table.Families = slices.DeleteFunc(table.Families, func(f hbase.Family) bool { return f.Name == family.name })
		table.Families = append(table.Families, hbase.Family{Name: family.name, Attributes: family.attributes})
	}
	if isNew {
		err = x.client.CreateTable(x.ctx, table, nil)
	} else {
		err = x.client.ModifyTable(x.ctx, table)
	}
	if err == nil && !merges {
		x.created("")
	}
	return err
}

func (x *exchange) deleteTable() error {
	if err := x.client.DisableTable(x.ctx, x.table); err != nil && !errors.Is(err, hbase.TableNotEnabled) {
		return err
	}
	return x.client.DeleteTable(x.ctx, x.table)
}

func (x *exchange) exists() error {
	_, err := x.client.Table(x.ctx, x.table)
	return err
}
