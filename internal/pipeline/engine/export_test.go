package engine

import "context"

// ConnectOn is Connect on a machine of the test's choosing.
func (c Connector) ConnectOn(ctx context.Context, machine Machine) (Window, error) {
	c.Machine = func(context.Context) Machine { return machine }
	_, w, err := c.connectOne(ctx, c.Settings.Model)
	return w, err
}
