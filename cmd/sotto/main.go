// Sotto reviews pull requests with a model on your own hardware.
package main

import (
	"os"

	"sotto/internal/cli"
)

func main() { os.Exit(cli.Main()) }
