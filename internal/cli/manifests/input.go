package manifests

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxBytes holds 100,000 Jobs. It bounds all files together, once gzip,
	// aliases and a Deployment's replicas are unpacked.
	maxBytes = 64 << 20
	// maxValues bounds memory, as a parsed value takes some 200 bytes however
	// short it is written.
	maxValues = 5_000_000
	// maxDepth is three times that of the deepest real kind.
	maxDepth = 100
)

var errTooLarge = fmt.Errorf("the input unpacks to more than %d MiB or %d million values in all; give fewer or smaller manifests",
	maxBytes>>20, maxValues/1_000_000)

// size is an amount of input.
type size struct{ bytes, values int }

func (s *size) add(more size) { s.bytes, s.values = s.bytes+more.bytes, s.values+more.values }

func (s size) tooLarge() bool { return s.bytes > maxBytes || s.values > maxValues }

// input reads files into documents.
type input struct {
	*report
	stdin      io.Reader
	files      int
	budget     size // what has been used
	overflowed bool
	documents  []*document
}

func (in *input) source(name string) source {
	in.files++
	return source{name, in.files}
}

func (in *input) path(path string) {
	if path == "-" {
		in.read(in.source("stdin"), in.stdin)
		return
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		in.file(path)
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		in.unreadable(in.source(path), err)
		return
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
		return e.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(e.Name()))
	})
	if len(entries) == 0 {
		in.fail(in.source(path), 0, "the directory has no *.yaml, *.yml or *.json; name one that has, or a file")
	}
	for _, entry := range entries {
		in.file(filepath.Join(path, entry.Name()))
	}
}

func (in *input) file(path string) {
	from := in.source(path)
	file, err := os.Open(path)
	if err != nil {
		in.unreadable(from, err)
		return
	}
	defer func() { _ = file.Close() }()
	in.read(from, file)
}

func (in *input) unreadable(from source, err error) {
	in.fail(from, 0, "cannot be read: %v; check the path and the file", cmp.Or(errors.Unwrap(err), err))
}

func (in *input) overflow(from source, line int) {
	in.overflowed = true
	in.fail(from, line, "%v", errTooLarge)
}

func (in *input) read(from source, r io.Reader) {
	if in.overflowed {
		return
	}
	text, err := unpack(r, maxBytes-in.budget.bytes)
	in.budget.bytes += len(text)
	switch {
	case errors.Is(err, errTooLarge), in.budget.values+separators(text) > maxValues:
		in.overflow(from, 0)
	case err != nil:
		in.unreadable(from, err)
	default:
		in.parse(from, text)
	}
}

// unpack returns UTF-8.
func unpack(r io.Reader, limit int) ([]byte, error) {
	packed := &io.LimitedReader{R: r, N: int64(limit) + 1}
	buffered := bufio.NewReader(packed)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return nil, err
		}
		r = unzipped
	}
	text, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(text) > limit || packed.N == 0 {
		return nil, errTooLarge
	}
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	}
	// Files that were joined keep their byte order marks.
	return bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n")), err
}

// separators estimates the values of a text before the parser allocates them.
// None brings more than two.
func separators(text []byte) (n int) {
	for _, mark := range []string{",", ":", "[", "{", "?", "- ", "-\t", "-\r", "-\n"} {
		n += bytes.Count(text, []byte(mark))
	}
	return n
}

func (in *input) parse(from source, text []byte) {
	roots, line, err := parse(text)
	if err != nil {
		in.fail(from, line, "%v", err)
		return
	}
	scale, before := scale{anchors: map[*yaml.Node]weight{}}, len(in.documents)
	for _, root := range roots {
		w, err := scale.weigh(root, 0)
		if err != nil && !errors.Is(err, errTooLarge) {
			in.fail(from, scale.line, "%v", err)
			return
		}
		in.budget.add(size{bytes: w.repeated, values: w.values})
		if err != nil || in.budget.tooLarge() {
			in.overflow(from, scale.line)
			return
		}
		in.collect(from, root, header{})
	}
	if len(in.documents) == before {
		in.remark(from.name, func(int) string { return from.name + " holds no object." })
	}
}

// parse takes what is not JSON for YAML, which may also begin with a bracket.
func parse(text []byte) (roots []*yaml.Node, line int, err error) {
	if start := bytes.TrimSpace(text); len(start) == 0 || (start[0] != '{' && start[0] != '[') {
		return parseYAML(text)
	}
	roots, line, err = parseJSON(text)
	if err == nil || errors.Is(err, errTooDeep) {
		return roots, line, err
	}
	if roots, _, yamlErr := parseYAML(text); yamlErr == nil {
		return roots, 0, nil
	}
	return nil, line, err
}

var (
	yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	// The library names no line for these errors, nor for any in the first line.
	unplaced = regexp.MustCompile(`^(unknown anchor|control characters|invalid .*(UTF-8|Unicode))`)
)

func parseYAML(text []byte) (roots []*yaml.Node, line int, _ error) {
	for stream := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc yaml.Node
		err := stream.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return roots, 0, nil
		} else if err != nil {
			parts := yamlError.FindStringSubmatch(err.Error())
			line, _ = strconv.Atoi(parts[1])
			if line == 0 && !unplaced.MatchString(parts[2]) {
				line = 1
			}
			return nil, line, fmt.Errorf("%s; the file must be JSON, or YAML that is indented with spaces", parts[2])
		}
		roots = append(roots, doc.Content...)
	}
}

var errTooDeep = fmt.Errorf("values are nested more than %d deep, or an alias holds itself; no manifest needs that", maxDepth)

// weight is the size of a value with its aliases unpacked.
type weight struct {
	size
	repeated int // the bytes that aliases add
	depth    int
}

// A scale weighs values without unpacking them.
type scale struct {
	anchors map[*yaml.Node]weight
	line    int // of the last value
}

func (s *scale) weigh(n *yaml.Node, depth int) (weight, error) {
	s.line = n.Line
	if n.Alias != nil {
		w, closed := s.anchors[n.Alias]
		w.repeated = w.bytes
		if !closed || depth+w.depth > maxDepth {
			return w, errTooDeep
		}
		return w, nil
	}
	w := weight{size: size{bytes: len(n.Value) + 1, values: 1}}
	if depth > maxDepth {
		return w, errTooDeep
	}
	for _, child := range n.Content {
		inner, err := s.weigh(child, depth+1)
		w.add(inner.size)
		w.repeated, w.depth = w.repeated+inner.repeated, max(w.depth, inner.depth+1)
		if err != nil {
			return w, err
		} else if w.tooLarge() {
			return w, errTooLarge
		}
	}
	if n.Anchor != "" {
		s.anchors[n] = w
	}
	return w, nil
}
