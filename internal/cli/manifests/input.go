package manifests

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/docket-queue/docket/internal/api/yamlnode"
	"github.com/docket-queue/docket/internal/cli/textfile"
)

const (
	// maxBytes holds 100,000 Jobs. It bounds all files together, once gzip,
	// aliases and a Deployment's replicas are unpacked.
	maxBytes = 64 << 20
	// maxValues bounds memory, as a parsed value takes some 200 bytes however
	// short it is written.
	maxValues = 5_000_000
)

var errTooLarge = fmt.Errorf("the input unpacks to more than %d MiB or %d million values in all; give fewer or smaller manifests",
	maxBytes>>20, maxValues/1_000_000)

var sizeLimit = yamlnode.Size{Bytes: maxBytes, Values: maxValues}

// input reads files into documents.
type input struct {
	*report
	stdin      io.Reader
	files      int
	budget     yamlnode.Size // what has been used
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
	text, err := textfile.Read(r, maxBytes-in.budget.Bytes)
	in.budget.Bytes += len(text)
	switch {
	case errors.Is(err, textfile.ErrTooLarge), in.budget.Values+separators(text) > maxValues:
		in.overflow(from, 0)
	case err != nil:
		in.unreadable(from, err)
	default:
		in.parse(from, text)
	}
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
	roots, line, err := yamlnode.Parse(text)
	if err != nil {
		in.fail(from, line, "%v", err)
		return
	}
	meter := yamlnode.NewMeter(sizeLimit)
	before := len(in.documents)
	for _, root := range roots {
		expanded, err := meter.Measure(root)
		if errors.Is(err, yamlnode.ErrTooDeep) {
			in.fail(from, meter.Line, "%v", err)
			return
		}
		in.budget.Add(yamlnode.Size{Bytes: expanded.AliasBytes, Values: expanded.Values})
		if err != nil || in.budget.Exceeds(sizeLimit) {
			in.overflow(from, meter.Line)
			return
		}
		in.collect(from, root, header{})
	}
	if len(in.documents) == before {
		in.problem(from.name, Problem{File: from.name, Line: 1, Message: "the file holds no object; fill it, or leave it out"})
	}
}
