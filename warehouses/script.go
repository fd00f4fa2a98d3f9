package warehouses

// Script is how an engine spells a script that changes rows. Parity writes such
// scripts for a person to review, and never runs them.
//
// Beyond these, a script has only DELETE FROM and UPDATE … SET, each with a WHERE,
// and NOT EXISTS. Its values are those of [Dialect.Constant], or text cast to [Type.Name].
type Script struct {
	// Settings are the statements that make a session read constants, and print values, as Parity's do.
	Settings []string
	// Begin and Commit are empty where a transaction cannot hold several statements.
	Begin, Commit string
	// Insert adds to the columns $2 of the table $1 the rows of the query $3.
	Insert Template
	// These make a value of the type named $1 from its elements or fields $2, and a map's keys $3.
	// Each list is separated by commas, and is a blank if it is empty.
	Array, Struct, Map Template
}
