package warehouses

import "errors"

// ErrResultTooLarge marks a query that the engine refuses to answer in one piece. It comes before any row.
var ErrResultTooLarge = errors.New("the result is too large")

// ErrOutOfResources marks a query that needs more memory than the engine gives one, as for a large sort.
var ErrOutOfResources = errors.New("the warehouse ran out of resources")
