package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// Evidence is what a person who signs a run off needs to know of it.
type Evidence struct {
	// Parity is the version that ran.
	Parity string `json:"parity_version"`
	// Features is a SHA-256 checksum of the features that ran, and of their conventions.
	Features   string      `json:"features_checksum,omitempty"`
	Warehouses []Warehouse `json:"warehouses,omitempty"`
	Tables     TableCount  `json:"tables,omitzero"`
	// Conventions are those that were in force in some scenario.
	Conventions []Convention `json:"conventions,omitempty"`
	// Register is all that was left out, ignored, loosened or waived.
	Register []Exception `json:"register,omitempty"`
}

// Warehouse is what a run was connected to. It holds no secret.
type Warehouse struct {
	// Name is that of the settings, such as source.
	Name     string `json:"name"`
	Engine   string `json:"engine"`
	Version  string `json:"version,omitempty"`
	Host     string `json:"host,omitempty"`
	Database string `json:"database,omitempty"`
	User     string `json:"user,omitempty"`
	// TLS is "verified" or "unverified", if the connection is encrypted.
	TLS string `json:"tls,omitempty"`
}

// String describes the warehouse, without its name.
func (w Warehouse) String() string {
	parts := []string{strings.TrimSpace(w.Engine + " " + w.Version)}
	for _, part := range [][2]string{{"host", w.Host}, {"database", w.Database}, {"user", w.User}, {"TLS", w.TLS}} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	return strings.Join(parts, ", ")
}

// TableCount says how many of the source's tables had their rows compared in a run.
type TableCount struct {
	Checked int `json:"checked"`
	Total   int `json:"total"`
	LeftOut int `json:"left_out,omitempty"`
	// FromCatalog says that Total counts every table in scope, and not only those that the run's scenarios name.
	FromCatalog bool `json:"from_catalog"`
}

func (c TableCount) String() string {
	text := fmt.Sprintf("%s of %s tables checked", humanize.Comma(int64(c.Checked)), humanize.Comma(int64(c.Total)))
	if !c.FromCatalog {
		return text + ", of those that the scenarios name"
	}
	if c.LeftOut > 0 {
		text += ", " + humanize.Comma(int64(c.LeftOut)) + " left out"
	}
	return text
}

// Convention is a step of a conventions.feature.
type Convention struct {
	Step string `json:"step"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// Place is where the convention stands.
func (c Convention) Place() string { return fmt.Sprintf("%s:%d", c.File, c.Line) }

// Exception is one line of the features that keeps something from being compared exactly.
type Exception struct {
	Kind    ExceptionKind `json:"kind"`
	Subject string        `json:"subject"`
	Reason  string        `json:"reason,omitempty"`
	// Until is the last day, as 2027-03-01.
	Until string `json:"until,omitempty"`
	File  string `json:"file"`
	Line  int    `json:"line"`
	// Tables are those that it applied to. A scenario that has none stands by its name.
	Tables []string `json:"tables"`
}

// Place is where the exception is made.
func (e Exception) Place() string { return Scenario{File: e.File}.Place(e.Line) }

// ExceptionKind is a way of not comparing something exactly.
type ExceptionKind string

// The kinds of exception.
const (
	LeftOut  ExceptionKind = "left out" // tables, or rows outside a filter
	Ignored  ExceptionKind = "ignored"  // columns
	Loosened ExceptionKind = "loosened" // by a rule, a tolerance, a null marker or a computed column
	Waived   ExceptionKind = "waived"   // rows that may differ
)

// Cause is one reason that some tables did not pass.
type Cause struct {
	Text string `json:"text"`
	// Tables are those that it concerns. A scenario that has none stands by its name.
	Tables []string `json:"tables"`
	// Convention, if set, is the step for conventions.feature that would accept it. It may have several lines.
	Convention string `json:"convention,omitempty"`
}

// String gives the cause with its count, as in: 15 tables: the column `_dlt_id` is only in the target.
func (c Cause) String() string {
	if len(c.Tables) == 1 {
		return c.Tables[0] + ": " + c.Text
	}
	return humanize.Comma(int64(len(c.Tables))) + " tables: " + c.Text
}
