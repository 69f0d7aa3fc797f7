package web

import (
	"fmt"
	"html/template"
	"strings"
	"unicode"

	"sotto/internal/secret"
)

// maxTextBytes bounds the HTML that one text becomes, in bytes.
const maxTextBytes = 4000

// text turns untrusted text into HTML. A character that is invisible, or would
// reorder others, is shown as its code point. Tabs and line feeds stay as they are.
func text(s string) template.HTML {
	var b strings.Builder
	s = secret.MaskNames(s)
	for i, r := range s {
		switch {
		case b.Len() >= maxTextBytes:
			fmt.Fprintf(&b, "… [%d more bytes]", len(s)-i)
			return template.HTML(b.String())
		case r == '\r':
			b.WriteString(`<span class="cr">CR</span>`)
		case isInvisible(r):
			fmt.Fprintf(&b, `<span class="unseen">U+%04X</span>`, r)
		case strings.ContainsRune(`<>&'"`, r):
			b.WriteString(template.HTMLEscapeString(string(r)))
		default:
			b.WriteRune(r)
		}
	}
	return template.HTML(b.String())
}

func isInvisible(r rune) bool {
	return r != ' ' && r != '\t' && r != '\n' && (r < ' ' || r > '~') &&
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z, unicode.Variation_Selector,
			unicode.Other_Default_Ignorable_Code_Point)
}

// prose is text for a model's sentences, in which backticks mark code.
func prose(s string) template.HTML {
	parts := strings.Split(string(text(s)), "`")
	if len(parts)%2 == 0 || strings.Contains(s, "``") {
		return text(s)
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}
