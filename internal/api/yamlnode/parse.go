package yamlnode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Parse returns the root of each document. With an error it returns the line at
// fault, or 0 if that is unknown.
func Parse(text []byte) (roots []*yaml.Node, line int, err error) {
	start := bytes.TrimSpace(text)
	if len(start) == 0 || (start[0] != '{' && start[0] != '[') {
		return parseYAML(text)
	}
	roots, line, err = parseJSON(text)
	if err == nil || errors.Is(err, ErrTooDeep) {
		return roots, line, err
	}
	// YAML may also begin with a bracket.
	if roots, _, yamlErr := parseYAML(text); yamlErr == nil {
		return roots, 0, nil
	}
	return nil, line, err
}

var (
	yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	// The library names no line for these errors, nor for any in the first line.
	errorWithoutLine = regexp.MustCompile(`^(unknown anchor|control characters|invalid .*(UTF-8|Unicode))`)
)

func parseYAML(text []byte) (roots []*yaml.Node, line int, _ error) {
	stream := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var doc yaml.Node
		err := stream.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return roots, 0, nil
		}
		if err != nil {
			parts := yamlError.FindStringSubmatch(err.Error())
			line, _ = strconv.Atoi(parts[1])
			if line == 0 && !errorWithoutLine.MatchString(parts[2]) {
				line = 1
			}
			return nil, line, fmt.Errorf("%s; the file must be JSON, or YAML that is indented with spaces", parts[2])
		}
		roots = append(roots, doc.Content...)
	}
}
