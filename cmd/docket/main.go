// Command docket runs Docket in one process, and reads its log.
package main

import (
	"github.com/docket-queue/docket/internal/cli"
	"github.com/docket-queue/docket/internal/service"
)

func main() { service.Main(cli.Command()) }
