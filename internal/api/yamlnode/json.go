package yamlnode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// jsonReader gives JSON the shape of parsed YAML. The YAML library cannot read
// it: it refuses some of JSON's escapes, and several values in a row.
type jsonReader struct {
	*json.Decoder
	text    []byte
	counted int64 // the offset that line is for
	line    int
}

func parseJSON(text []byte) (roots []*yaml.Node, line int, _ error) {
	r := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	r.UseNumber()
	for len(bytes.TrimLeft(text[r.InputOffset():], " \t\r\n")) > 0 {
		root, err := r.value(0)
		switch {
		case errors.Is(err, ErrTooDeep):
			return nil, r.line, err
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return nil, r.line, errors.New("the JSON is cut off; close its quotes and brackets")
		case err != nil:
			return nil, r.line, fmt.Errorf("%w; correct the JSON", err)
		}
		roots = append(roots, root)
	}
	return roots, 0, nil
}

func (r *jsonReader) token() (json.Token, error) {
	token, err := r.Token()
	r.line += bytes.Count(r.text[r.counted:r.InputOffset()], []byte("\n"))
	r.counted = r.InputOffset()
	return token, err
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	if depth > maxDepth {
		return nil, ErrTooDeep
	}
	token, err := r.token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token := token.(type) {
	case string:
		n.Tag, n.Value, n.Style = "!!str", token, yaml.DoubleQuotedStyle
	case nil:
		n.Tag = "!!null"
	case json.Delim:
		n.Kind = yaml.SequenceNode
		if token == '{' {
			n.Kind = yaml.MappingNode
		}
		for r.More() {
			child, err := r.value(depth + 1)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err = r.token()
	default:
		n.Value = fmt.Sprint(token)
		n.Tag = n.ShortTag()
	}
	return n, err
}
