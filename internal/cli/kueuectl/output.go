package kueuectl

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// Output is kubectl's flags that say how to print.
type Output struct {
	Flags     *genericclioptions.PrintFlags
	NoHeaders bool
}

// NewOutput returns the flags with a default for -o.
func NewOutput(format string) Output {
	flags := genericclioptions.NewPrintFlags("").WithDefaultOutput(format)
	flags.OutputFlagSpecified = func() bool { return *flags.OutputFormat != "" }
	return Output{Flags: flags}
}

// printer is an Output that has been checked.
type printer struct {
	Output
	// encoder prints JSON, YAML or a template. It is nil for names and tables.
	encoder printers.ResourcePrinter
}

func (o Output) format() string { return *o.Flags.OutputFormat }
func (o Output) wide() bool     { return o.format() == "wide" }
func (o Output) names() bool    { return o.format() == "name" }

// printer fails on a bad template, so call it before changing anything.
func (o Output) printer() (printer, error) {
	unset := o.format() == "" && *o.Flags.TemplatePrinterFlags.TemplateArgument == ""
	if unset || o.format() == "text" || o.wide() || o.names() {
		return printer{Output: o}, nil
	}
	encoder, err := o.Flags.ToPrinter()
	switch {
	case genericclioptions.IsNoCompatiblePrinterError(err):
		return printer{}, fmt.Errorf("--output is %q; use json, yaml, name, wide, jsonpath=TEMPLATE or go-template=TEMPLATE", o.format())
	case err != nil:
		return printer{}, fmt.Errorf("--output needs a valid template, as in -o jsonpath=TEMPLATE: %s", clean(err.Error()))
	}
	return printer{o, encoder}, nil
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
	if strings.EqualFold(p.format(), "json") {
		text = explain.CleanJSON(out.Bytes())
	}
	_, err = io.WriteString(w, text)
	return err
}

// content is what is printed of an object.
func (p printer) content(o *object) map[string]any {
	if !p.Flags.JSONYamlPrintFlags.ShowManagedFields {
		o.SetManagedFields(nil)
	}
	return o.Object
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
