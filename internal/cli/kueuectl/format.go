package kueuectl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/template"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/explain"
)

// Output is kubectl's flags that say how to print.
type Output struct {
	Format, Template                string
	AllowMissingKeys, ManagedFields bool
	NoHeaders                       bool
}

// printer is an Output that has been checked. Without encode, it prints names
// or a table.
type printer struct {
	Output
	encode func(io.Writer, any) error
}

func (p printer) wide() bool  { return p.Format == "wide" }
func (p printer) names() bool { return p.Format == "name" }

// printer fails on a bad template, so call it before changing anything.
func (o Output) printer() (printer, error) {
	p := printer{Output: o}
	format, text, _ := strings.Cut(o.Format, "=")
	text = cmp.Or(text, o.Template)
	if format == "" && text != "" {
		format = "go-template"
	}
	var err error
	switch format {
	case "jsonpath-file", "go-template-file", "templatefile":
		data, err := os.ReadFile(text)
		if err != nil {
			return p, fmt.Errorf("cannot read the template of --output: %w", err)
		}
		text = string(data)
	}
	switch format {
	case "jsonpath", "jsonpath-file", "jsonpath-as-json":
		path := jsonpath.New("output").AllowMissingKeys(o.AllowMissingKeys)
		path.EnableJSONOutput(format == "jsonpath-as-json")
		p.encode, err = onPlainData(path.Execute), path.Parse(text)
	case "go-template", "go-template-file", "template", "templatefile":
		t := template.New("output")
		if !o.AllowMissingKeys {
			t.Option("missingkey=error")
		}
		_, err = t.Parse(text)
		p.encode = onPlainData(t.Execute)
	default:
		return o.plainPrinter()
	}
	switch {
	case text == "":
		return p, fmt.Errorf("--output %s needs a template, as in -o %[1]s=TEMPLATE", format)
	case err != nil:
		return p, fmt.Errorf("the template of --output is not valid: %w", err)
	}
	return p, nil
}

func (o Output) plainPrinter() (printer, error) {
	switch o.Format {
	case "", "text", "wide", "name":
		return printer{Output: o}, nil
	case "json":
		return printer{o, encodeJSON}, nil
	case "yaml":
		return printer{o, encodeYAML}, nil
	}
	return printer{}, fmt.Errorf("--output is %q; use json, yaml, name, wide, jsonpath=TEMPLATE or go-template=TEMPLATE", o.Format)
}

func encodeJSON(w io.Writer, value any) error {
	data, err := json.MarshalIndent(value, "", "    ")
	if err == nil {
		_, err = fmt.Fprintln(w, explain.CleanJSON(data))
	}
	return err
}

func encodeYAML(w io.Writer, value any) error {
	data, err := yaml.Marshal(value)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// onPlainData lets a template see a value by its JSON names.
func onPlainData(execute func(io.Writer, any) error) func(io.Writer, any) error {
	return func(w io.Writer, value any) error {
		var plain any
		data, err := json.Marshal(value)
		if err == nil {
			err = kjson.Unmarshal(data, &plain) // which keeps integers whole
		}
		if err != nil {
			return err
		}
		var out bytes.Buffer
		if err := execute(&out, plain); err != nil {
			return fmt.Errorf("the template of --output does not fit the data: %w; see that with -o json", err)
		}
		_, err = out.WriteTo(w)
		return err
	}
}

// content is what is printed of an object.
func (p printer) content(o *object) map[string]any {
	if !p.ManagedFields {
		o.SetManagedFields(nil)
	}
	return o.Object
}
