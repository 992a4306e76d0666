package console

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// This file writes the least that ECMA-376 asks of a workbook. Unlike CSV, it says which cells are text, so 007 and 1-2 stay as they are.

const (
	// Excel keeps this many digits of a number, and this many UTF-16 units of a text.
	spreadsheetDigits, spreadsheetUnits = 15, 32767

	xmlStart  = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas   = "http://schemas.openxmlformats.org/"
	relations = schemas + "officeDocument/2006/relationships"
	sheetML   = schemas + "spreadsheetml/2006/main"
	sheetType = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

func (r *result) writeSpreadsheet(to io.Writer) error {
	relation := func(kind, target string) string {
		return `<Relationships xmlns="` + schemas + `package/2006/relationships"><Relationship Id="r1" Type="` + relations + "/" + kind + `" Target="` + target + `"/></Relationships>`
	}
	archive := zip.NewWriter(to)
	var sheet *bufio.Writer
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + sheetType + `sheet.main+xml"/>` +
			`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + sheetType + `worksheet+xml"/></Types>`},
		{"_rels/.rels", relation("officeDocument", "xl/workbook.xml")},
		{"xl/workbook.xml", `<workbook xmlns="` + sheetML + `" xmlns:r="` + relations + `"><sheets><sheet name="Result" sheetId="1" r:id="r1"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")},
		{"xl/worksheets/sheet1.xml", `<worksheet xmlns="` + sheetML + `"><sheetData>`},
	} {
		file, err := archive.Create(part[0])
		if err == nil {
			_, err = io.WriteString(file, xmlStart+part[1])
		}
		if sheet = bufio.NewWriter(file); err != nil {
			return err
		}
	}
	isNumber := make([]bool, len(r.Columns))
	write := func(fields [][]byte) bool {
		line := append(sheet.AvailableBuffer(), "<row>"...)
		for i, field := range fields {
			line = appendCell(line, field, isNumber[i])
		}
		_, err := sheet.Write(append(line, "</row>"...))
		return err == nil
	}
	write(r.names())
	isNumber = numeric(r.Columns)
	err := r.each(0, write)
	_, _ = sheet.WriteString("</sheetData></worksheet>")
	if err = cmp.Or(err, sheet.Flush()); err != nil {
		return err
	}
	return archive.Close()
}

func appendCell(dst, field []byte, isNumber bool) []byte {
	switch {
	case field == nil:
		return append(dst, "<c/>"...)
	case isNumber && survivesAsNumber(field):
		return append(append(append(dst, "<c><v>"...), field...), "</v></c>"...)
	}
	dst = append(dst, `<c t="inlineStr"><is><t xml:space="preserve">`...)
	for units := 0; len(field) > 0; {
		c, size := utf8.DecodeRune(field)
		if units += utf16.RuneLen(c); units >= spreadsheetUnits && len(field) > size || units > spreadsheetUnits {
			dst = append(dst, "…"...)
			break
		}
		switch {
		case c == '<' || c == '>' || c == '&' || c == '\r':
			dst = fmt.Appendf(dst, "&#%d;", c)
		case c < ' ' && c != '\t' && c != '\n', c == 0xfffe, c == 0xffff, bytes.HasPrefix(field, []byte("_x")) && len(field) > 6 && field[6] == '_':
			// XML has no such characters. This is ST_Xstring's escape for them, and for what looks like one.
			dst = fmt.Appendf(dst, "_x%04X_", c)
		default:
			dst = utf8.AppendRune(dst, c)
		}
		field = field[size:]
	}
	return append(dst, "</t></is></c>"...)
}

// survivesAsNumber is false for a long whole number, such as an id, whose last digits a spreadsheet would change.
func survivesAsNumber(field []byte) bool {
	value, err := strconv.ParseFloat(string(field), 64)
	return err == nil && plainNumber().Match(field) && (math.Abs(value) < math.Pow10(spreadsheetDigits) || bytes.ContainsAny(field, "eE"))
}
