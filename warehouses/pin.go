package warehouses

import "context"

// Pinner is a [TimeTraveler] that cannot name the present by its time.
type Pinner interface {
	// Pin rewrites the From of a table's relation so that it stays as it is now.
	// It gives "" for one that has no history.
	Pin(ctx context.Context, from string) (string, error)
}
