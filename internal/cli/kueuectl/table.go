package kueuectl

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

const columnGap = 3

// writeTable aligns rows of cells, which it cleans. A row may be short.
func writeTable(w io.Writer, p printer, header []string, rows [][]string) error {
	if !p.NoHeaders {
		rows = slices.Insert(rows, 0, header)
	}
	widths := make([]int, len(header))
	for _, row := range rows {
		for i := range row {
			row[i] = clean(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	out := bufio.NewWriter(w)
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]+columnGap-utf8.RuneCountInString(cell)))
		}
		_, _ = out.WriteString(strings.TrimRight(line.String(), " ") + "\n") // Flush has the error
	}
	return out.Flush()
}
