// Package helm holds the chart, which `docket migrate` installs.
package helm

import "embed"

// Chart has the chart in its folder "docket".
//
//go:embed all:docket
var Chart embed.FS
