//go:build !kerberos

package hs2

// hasKerberos says that gosasl was built with GSSAPI. Without it, gosasl panics.
const hasKerberos = false
