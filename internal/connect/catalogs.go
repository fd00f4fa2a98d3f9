package connect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Catalogs opens two warehouses' catalogs.
func Catalogs(ctx context.Context, homes [2]*Warehouse, sessions [2]warehouses.Session) (pair estate.Pair, err error) {
	for side, catalog := range []**estate.Catalog{&pair.Source, &pair.Target} {
		if *catalog, err = homes[side].Listing.Open(ctx, sessions[side]); err != nil {
			return pair, fmt.Errorf("the %s: %w", value.Side(side), err)
		}
	}
	if pair.SameDatabase = homes[value.Source].SameAddress(homes[value.Target]); !pair.SameDatabase {
		pair.SameDatabase, err = shareATable(ctx, pair, sessions)
	}
	return pair, err
}

// shareATable reports whether both sessions reach one stored table under the name of the source's first.
func shareATable(ctx context.Context, pair estate.Pair, sessions [2]warehouses.Session) (bool, error) {
	shared := slices.DeleteFunc(pair.Source.InScope(), func(schema string) bool { return !slices.Contains(pair.Target.All(), schema) })
	tables, err := pair.Source.Tables(ctx, shared)
	if len(tables) == 0 {
		return false, err
	}
	var identities [2]string
	for side, session := range sessions {
		relation, err := session.Table(ctx, estate.NameOf(tables[0]).Parts())
		if errors.Is(err, warehouses.ErrTransient) {
			return false, err
		}
		identities[side] = relation.Identity
	}
	return identities[value.Source] != "" && identities[value.Source] == identities[value.Target], nil
}
