//go:build kerberos

package hs2

const hasKerberos = true
