package kueuectl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// Output is kubectl's flags that say how to print.
type Output struct {
	Format            string
	Template          string
	AllowMissingKeys  bool
	ShowManagedFields bool
	NoHeaders         bool
}

// NewOutput returns the flags with a default for -o.
func NewOutput(format string) Output { return Output{Format: format, AllowMissingKeys: true} }

// printer is an Output that has been checked.
type printer struct {
	Output
	// encoder prints JSON, YAML or a template. It is nil for names and tables.
	encoder printers.ResourcePrinter
}

func (o Output) wide() bool  { return o.Format == "wide" }
func (o Output) names() bool { return o.Format == "name" }

// printer fails on a bad template, so call it before changing anything.
func (o Output) printer() (printer, error) {
	if (o.Format == "" && o.Template == "") || o.Format == "text" || o.wide() || o.names() {
		return printer{Output: o}, nil
	}
	switch strings.ToLower(o.Format) {
	case "json":
		return printer{o, &printers.JSONPrinter{}}, nil
	case "yaml":
		return printer{o, &printers.YAMLPrinter{}}, nil
	case "kyaml":
		return printer{o, &printers.KYAMLPrinter{}}, nil
	}
	format, template, _ := strings.Cut(cmp.Or(o.Format, "go-template"), "=")
	if !slices.Contains(templateFormats, format) {
		return printer{}, fmt.Errorf("--output is %q; use json, yaml, name, wide, jsonpath=TEMPLATE or go-template=TEMPLATE", o.Format)
	}
	encoder, err := o.templatePrinter(format, cmp.Or(o.Template, template))
	if err != nil {
		return printer{}, fmt.Errorf("--output needs a valid template, as in -o jsonpath=TEMPLATE: %s", clean(err.Error()))
	}
	return printer{o, encoder}, nil
}

var templateFormats = strings.Fields("jsonpath jsonpath-file jsonpath-as-json go-template go-template-file template templatefile")

func (o Output) templatePrinter(format, template string) (printers.ResourcePrinter, error) {
	if template == "" {
		return nil, errors.New("template format specified but no template given")
	}
	if strings.HasSuffix(format, "file") {
		data, err := os.ReadFile(template)
		if err != nil {
			return nil, err
		}
		template = string(data)
	}
	if strings.HasPrefix(format, "jsonpath") {
		p, err := printers.NewJSONPathPrinter(template)
		if err != nil {
			return nil, fmt.Errorf("error parsing jsonpath %s, %w", template, err)
		}
		p.AllowMissingKeys(o.AllowMissingKeys)
		p.EnableJSONOutput(format == "jsonpath-as-json")
		return p, nil
	}
	p, err := printers.NewGoTemplatePrinter([]byte(template))
	if err != nil {
		return nil, fmt.Errorf("error parsing template %s, %w", template, err)
	}
	p.AllowMissingKeys(o.AllowMissingKeys)
	return p, nil
}

// encode prints an object, or an answer from the log, by its JSON names.
func (p printer) encode(w io.Writer, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	// kubectl's printers want a kind, which an answer lacks, of all but an Unknown.
	var printed runtime.Object = &runtime.Unknown{Raw: data}
	if _, ok := p.encoder.(*printers.JSONPathPrinter); ok { // which would read an Unknown's integers as floats
		content := &object{}
		if err := kjson.Unmarshal(data, &content.Object); err != nil {
			return err
		}
		printed = content
	}
	var out bytes.Buffer
	if err := p.encoder.PrintObj(printed, &out); err != nil {
		// The printers add a dump of the data, which may hold anything.
		cause, _, _ := strings.Cut(err.Error(), ". Printing more information")
		return fmt.Errorf("cannot print the data as --output asks: %s; see the data with -o json", clean(cause))
	}
	text := out.String()
	if strings.EqualFold(p.Format, "json") {
		text = explain.CleanJSON(out.Bytes())
	}
	_, err = io.WriteString(w, text)
	return err
}

// content is what is printed of an object.
func (p printer) content(o *object) map[string]any {
	metadata, ok := o.Object["metadata"].(map[string]any)
	if p.ShowManagedFields || !ok {
		return o.Object
	}
	content, metadata := maps.Clone(o.Object), maps.Clone(metadata) // a watch shares the object with its informer
	delete(metadata, "managedFields")
	content["metadata"] = metadata
	return content
}

// table prints rows as kubectl spaces them. A row may be shorter than the header.
func (p printer) table(w io.Writer, header []string, rows [][]string) error {
	page := terminal.Page{Gap: 3}
	if !p.NoHeaders {
		page.Row(header...)
	}
	for _, row := range rows {
		page.Row(append(row, make([]string, max(len(header)-len(row), 0))...)...)
	}
	return page.Print(w)
}
