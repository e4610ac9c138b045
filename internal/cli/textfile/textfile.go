// Package textfile reads a text as people save it.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge means that a file, or what it unpacks to, is beyond the limit.
var ErrTooLarge = errors.New("the file is too large")

// Read returns UTF-8. The file may be gzipped, Windows-1252, or UTF-16 if it has a byte order mark.
func Read(r io.Reader, limit int) ([]byte, error) {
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
		return nil, ErrTooLarge
	}
	if err == nil {
		fallback := unicode.UTF8
		if !utf8.Valid(text) {
			fallback = charmap.Windows1252 // as spreadsheets save it; names that differ then stay different
		}
		text, _, err = transform.Bytes(unicode.BOMOverride(fallback.NewDecoder()), text)
	}
	// Files that were joined keep their byte order marks.
	return bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n")), err
}
