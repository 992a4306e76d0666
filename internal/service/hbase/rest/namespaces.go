package rest

import (
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/store/hbase"
)

func (x *exchange) routeNamespace(name, within string) error {
	all, err := x.client.Namespaces(x.ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(n hbase.Namespace) bool { return n.Name == name })
	ifFound := func(act func() error) func() error {
		if at < 0 {
			return func() error { return hbase.NamespaceNotFound.Errorf("%s", name) }
		}
		return act
	}
	switch {
	case name == "":
		var list namespaceList
		for _, namespace := range all {
			list.Names = append(list.Names, namespace.Name)
		}
		return x.by(verbs{get: func() error { return x.send(list) }})
	case within == "tables":
		return x.by(verbs{get: ifFound(func() error { return x.listTablesOf(name) })})
	case within != "":
		return notFound()
	}
	return x.by(verbs{
		get:    ifFound(func() error { return x.send(&namespaceForm{name, all[at].Configuration}) }),
		put:    func() error { return x.putNamespace(name) },
		delete: ifFound(func() error { return x.client.DeleteNamespace(x.ctx, name) }),
	})
}

// putNamespace creates one for POST, and changes one for PUT.
func (x *exchange) putNamespace(name string) (err error) {
	var form namespaceForm
	if x.request.ContentLength != 0 {
		if err := x.receive(&form); err != nil {
			return err
		}
	}
	namespace := hbase.Namespace{Name: name, Configuration: form.Properties}
	if x.request.Method == http.MethodPut {
		err = x.client.ModifyNamespace(x.ctx, namespace)
	} else if err = x.client.CreateNamespace(x.ctx, namespace); err == nil {
		x.created("")
	}
	if errors.Is(err, hbase.NamespaceExists) || errors.Is(err, hbase.NamespaceNotFound) {
		return refusal{http.StatusForbidden, err.Error() + "\r\nPOST creates a namespace, and PUT changes one."}
	}
	return err
}

type namespaceList struct {
	XMLName xml.Name `xml:"Namespaces" json:"-"`
	Names   []string `xml:"Namespace" json:"Namespace"`
}

func (l namespaceList) String() string { return strings.Join(l.Names, "\n") + "\n" }

func (l namespaceList) protobuf() (m message) {
	for _, name := range l.Names {
		m = m.WithText(1, name)
	}
	return m
}

type namespaceForm struct {
	name       string
	Properties map[string]string `json:"properties"`
}

type namespaceElement struct {
	XMLName xml.Name   `xml:"NamespaceProperties"`
	Entries []property `xml:"properties>entry"`
}

type property struct {
	Key   string `xml:"key"`
	Value string `xml:"value"`
}

func (n *namespaceForm) entries() (entries []property) {
	for _, key := range slices.Sorted(maps.Keys(n.Properties)) {
		entries = append(entries, property{key, n.Properties[key]})
	}
	return entries
}

func (n *namespaceForm) String() string {
	text := fmt.Sprintf("{NAME => '%s'", n.name)
	for _, entry := range n.entries() {
		text += fmt.Sprintf(", %s => '%s'", entry.Key, entry.Value)
	}
	return text + "}"
}

func (n *namespaceForm) MarshalXML(encoder *xml.Encoder, _ xml.StartElement) error {
	return encoder.Encode(namespaceElement{Entries: n.entries()})
}

func (n *namespaceForm) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	var element namespaceElement
	err := decoder.DecodeElement(&element, &start)
	for _, entry := range element.Entries {
		setIn(&n.Properties, entry.Key, entry.Value)
	}
	return err
}

func (n *namespaceForm) protobuf() message {
	m := message{}
	for _, entry := range n.entries() {
		m = withPair(m, 1, entry.Key, entry.Value)
	}
	return m
}

func (n *namespaceForm) field(f protoField) error {
	if f.number != 1 {
		return nil
	}
	return f.pairInto(&n.Properties)
}
