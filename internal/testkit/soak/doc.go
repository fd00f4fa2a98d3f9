// Package soak plants known faults in generated tables, and holds each
// expectation against a simple reference. make soak runs it at length.
package soak
