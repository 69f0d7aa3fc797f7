package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// needs requires n arguments. Unlike cobra.ExactArgs, it says what they are.
func needs(n int, what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < n:
			return fmt.Errorf("give %s", what)
		case len(args) > n:
			return fmt.Errorf("%q is one argument too many; give only %s", args[n], what)
		}
		return nil
	}
}
