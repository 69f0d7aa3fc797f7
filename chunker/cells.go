package chunker

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"sotto/models"
)

var errNotNotebook = errors.New("not a Jupyter notebook of format 4")

// NotebookCells returns the source of a Jupyter notebook's cells, without
// outputs or metadata. Each cell opens with a line such as "# %% [code]". A line
// has the number of the line of JSON that holds it, which several may share.
func NotebookCells(content []byte) (lines []models.Line, ok bool) {
	content = bytes.TrimPrefix(content, []byte(bom))
	r := &cellReader{Decoder: json.NewDecoder(bytes.NewReader(content)), content: content, line: 1}
	if !json.Valid(content) {
		return nil, false
	}
	err := r.object(func(key string) error {
		if key != "cells" {
			return r.skip()
		}
		ok = true
		return r.sequence('[', func() error {
			cell, err := r.cell()
			lines = append(lines, cell...)
			return err
		})
	})
	return lines, ok && err == nil
}

// A cellReader walks a notebook's JSON, and keeps count of its lines.
type cellReader struct {
	*json.Decoder
	content []byte
	// line is the number of the line that has the byte at offset.
	line, offset int
}

// number returns the line on which the last token ended.
func (r *cellReader) number() int {
	end := int(r.InputOffset())
	r.line += bytes.Count(r.content[r.offset:end], []byte("\n"))
	r.offset = end
	return r.line
}

func (r *cellReader) skip() error { return r.Decode(new(json.RawMessage)) }

// sequence reads an array or an object, and calls element for each of its members.
func (r *cellReader) sequence(open json.Delim, element func() error) error {
	if token, err := r.Token(); err != nil || token != open {
		return errNotNotebook
	}
	for r.More() {
		if err := element(); err != nil {
			return err
		}
	}
	_, err := r.Token()
	return err
}

func (r *cellReader) object(value func(key string) error) error {
	return r.sequence('{', func() error {
		token, err := r.Token()
		key, ok := token.(string)
		if err != nil || !ok {
			return errNotNotebook
		}
		return value(key)
	})
}

func (r *cellReader) cell() ([]models.Line, error) {
	var kind string
	var lines []models.Line
	err := r.object(func(key string) (err error) {
		switch key {
		case "cell_type":
			return r.Decode(&kind)
		case "source":
			lines = []models.Line{{Kind: models.LineContext, Number: r.number()}}
			return r.source(&lines)
		default:
			return r.skip()
		}
	})
	if len(lines) > 0 {
		lines[0].Text = "# %% [" + strings.Join(strings.Fields(kind), " ") + "]"
	}
	return lines, err
}

// source reads a string, or an array of strings that join into one.
func (r *cellReader) source(lines *[]models.Line) error {
	var open strings.Builder // The last line, which the next string may go on with.
	for inArray := false; ; {
		token, err := r.Token()
		text, isString := token.(string)
		switch {
		case token == json.Delim('[') && !inArray:
			inArray = true
			continue
		case token == json.Delim(']'):
			return nil
		case err != nil || !isString:
			return errNotNotebook
		}
		for part := range strings.Lines(text) {
			if open.Len() == 0 {
				*lines = append(*lines, models.Line{Kind: models.LineContext, Number: r.number()})
			}
			open.WriteString(part)
			(*lines)[len(*lines)-1].Text = strings.TrimSuffix(open.String(), "\n")
			if strings.HasSuffix(part, "\n") {
				open.Reset()
			}
		}
		if !inArray {
			return nil
		}
	}
}
