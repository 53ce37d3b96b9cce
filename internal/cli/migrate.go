package cli

import (
	"context"
	"errors"
)

type migrateCommand struct {
	Storage storageFlags `embed:""`
}

// Run relies on opening the stores to migrate them.
func (c *migrateCommand) Run(ctx context.Context, con console) (err error) {
	asked := c.Storage.Timezone
	if _, err := loadZone("--timezone", asked); err != nil {
		return err
	}
	e, err := c.Storage.openEngine(ctx, con.log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	con.printf("The stored data is up to date.\n")

	// Without the flag, the first server to start still chooses the zone.
	if asked == "" {
		return nil
	}
	stored, err := e.totals.Zone(ctx, asked)
	if err == nil && stored != asked {
		err = e.totals.SetZone(ctx, asked)
	}
	if err == nil {
		con.printf("Days follow %s.\n", asked)
	}
	return err
}
